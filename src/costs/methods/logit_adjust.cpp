/// `logit-adjust`: the cost of each answer is its class's share of the training set.
#include "costs/methods/table.h"
#include "costs/shares.h"

namespace cosen {
namespace {

class LogitAdjust : public Method {
 public:
  explicit LogitAdjust(const MethodSetup& setup) : Method(setup) {
    set_log_costs(log_training_shares(counts()).transpose().replicate(classes(), 1));
  }

 protected:
  Vector shift() const override { return Vector::Zero(classes()); }
};

}  // namespace

std::unique_ptr<Method> make_logit_adjust(const MethodSetup& setup) {
  return std::make_unique<LogitAdjust>(setup);
}

}  // namespace cosen
