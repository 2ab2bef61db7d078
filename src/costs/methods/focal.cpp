/// `focal`: cross-entropy times (1 - p)², where p is the true class's probability.
#include <cmath>

#include "costs/methods/table.h"

namespace cosen {
namespace {

class Focal : public Method {
 public:
  using Method::Method;

 protected:
  SampleLoss sample_loss(const Row& outputs, ClassId label) const override {
    const SampleLoss plain = Method::sample_loss(outputs, label);
    const double miss = -std::expm1(-plain.value);
    const double by_plain = miss * miss + 2 * miss * (1 - miss) * plain.value;
    return {miss * miss * plain.value, plain.times(by_plain).gradient};
  }
};

}  // namespace

std::unique_ptr<Method> make_focal(const MethodSetup& setup) {
  return std::make_unique<Focal>(setup);
}

}  // namespace cosen
