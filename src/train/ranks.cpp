#include "train/ranks.h"

#include "core/parallel.h"

namespace cosen {
namespace {

class Alone final : public Ranks {
 public:
  int count() const override { return 1; }
  int rank() const override { return 0; }
  int on_this_machine() const override { return 1; }
  int threads() const override { return thread_count(); }

  void start_sum(std::span<float> /*values*/) override {}
  void finish_sums() override {}
  double least(double value) override { return value; }
  void broadcast(std::string& /*bytes*/) override {}
  Rows gather(Rows own) override { return own; }
};

}  // namespace

Ranks& alone() {
  static Alone one;
  return one;
}

Record of_the_first(Ranks& ranks, const Record& record) {
  std::string bytes = encode(record);
  ranks.broadcast(bytes);
  return decode_record(bytes);
}

Inference infer_together(Ranks& ranks, Engine& engine, const BatchMaker& batch,
                         std::span<const std::size_t> samples,
                         const std::function<void(double)>& progress) {
  Inference own = infer_all(engine, batch, ranks.share_of(samples), progress);
  return {ranks.gather(std::move(own.outputs)), ranks.gather(std::move(own.features))};
}

}  // namespace cosen
