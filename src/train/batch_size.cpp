#include "train/batch_size.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/fail.h"
#include "core/parallel.h"
#include "core/words.h"
#include "train/epochs.h"

namespace cosen {
namespace {

/// Batch norm takes its statistics from one rank's share of a batch.
constexpr int fewest_per_rank = 2;
constexpr int usual_per_rank = 8;

/// How often the weights are held beside the engine: the start, the best epoch, and a checkpoint of
/// that and the optimiser's state, both as tensors and as bytes.
constexpr double copies_to_train = 10;
/// Ranks also hold the gradient as it is sent and as it comes back.
constexpr double copies_to_share = 2;
/// To infer, they are in the engine, the classifier and the model file.
constexpr double copies_to_infer = 4;
/// Outputs and features are held whole, in the part that is measured, and as the report's exhibits.
constexpr double copies_of_results = 4;
/// Tables over pairs of classes that the method, the metrics and the report hold at once.
constexpr double class_tables = 24;
/// Libraries' scratch space, and what the allocator wastes.
constexpr double margin = 1.1;
/// Code that is yet to be loaded or generated, and the report.
constexpr double fixed_bytes = 40e6;

std::string in_words(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

/// What a run has yet to allocate on one rank. The images are left out: they are mapped from the
/// cache, and give way when memory is short.
class MemoryEstimate {
 public:
  /// Makes no engine that would not itself fit into `available` bytes.
  MemoryEstimate(const Task& task, int ranks, double available)
      : frozen_(task.plan.start == Start::head), results_(bytes_of_results(task)) {
    const Plan& plan = task.plan;
    double weights = 0;
    for (const auto& [name, dimensions] : weight_dimensions(plan.network)) {
      weights +=
          std::reduce(dimensions.begin(), dimensions.end(), 1.0 * sizeof(float), std::multiplies());
    }
    copies_ =
        weights * (frozen_ ? copies_to_infer : copies_to_train + (ranks > 1 ? copies_to_share : 0));
    if (copies_ > available) return;
    std::optional<Learning> learning;
    if (!frozen_) learning = {plan.recipe.optimiser, plan.first_layer};
    engine_.emplace(plan.network, zero_weights(plan.network), learning);
  }

  double bytes(int images_in_a_step) const {
    return fixed_bytes +
           margin * (results_ + copies_ + (engine_ ? engine_bytes(images_in_a_step) : 0));
  }

  /// What would help, other than a smaller batch.
  std::string advice() const {
    if (2 * results_ > bytes(fewest_per_rank)) return "Use fewer images or classes";
    return "Try a smaller --image-size or --model, or fewer --threads";
  }

 private:
  double bytes_of_results(const Task& task) const {
    const Network& network = task.plan.network;
    const auto classes = static_cast<double>(task.classes.size());
    const auto features = static_cast<double>(feature_count(network));
    // Unless the network is frozen, up to a third of the training images are held out or measured.
    const std::size_t scored =
        task.data.labels.size() - (frozen_ ? 0 : task.data.in(Part::train).size() * 2 / 3);
    const double costs =
        std::min<double>(task.plan.recipe.epochs * classes * classes, most_costs_recorded);
    return copies_of_results * sizeof(float) * (scored * (features + 2 * classes) + costs) +
           class_tables * sizeof(double) * classes * classes;
  }

  double engine_bytes(int images_in_a_step) const {
    const auto inferred = static_cast<int>(inference_batch_size());
    return frozen_ ? engine_->inference_bytes(inferred)
                   : engine_->training_bytes(images_in_a_step, inferred);
  }

  bool frozen_;
  double results_;
  double copies_ = 0;
  std::optional<Engine> engine_;
};

void spread_over_ranks(Task& task, bool stated, int ranks, const Monitor& monitor) {
  int& size = task.plan.recipe.batch_size;
  // At least half of these train, whatever is held out.
  const std::size_t images = task.data.in(Part::train).size();
  if (std::cmp_less(images, 4 * fewest_per_rank * ranks)) {
    fail("{} are too few to share among {} ranks. Use fewer ranks.", counted(images, "image"),
         ranks);
  }
  if (stated && size < fewest_per_rank * ranks) {
    fail("--batch-size {} is the total over all {} ranks. Use {} or more.", size, ranks,
         fewest_per_rank * ranks);
  }
  if (stated || size >= usual_per_rank * ranks) return;
  size = usual_per_rank * ranks;
  monitor.note(fmt::format("The batch size is raised to {}, so that each rank has {} images.", size,
                           usual_per_rank));
}

}  // namespace

void fit_batch_size(Task& task, const PlanOptions& stated, double available, Ranks& ranks,
                    const Monitor& monitor) {
  if (ranks.count() > 1 && task.plan.start != Start::head) {
    spread_over_ranks(task, stated.batch_size > 0, ranks.count(), monitor);
  }
  available = ranks.least(available);
  const MemoryEstimate estimate(task, ranks.count(), available);
  const auto training = static_cast<int>(task.data.in(Part::train).size());
  const auto need = [&](int size) {
    const int each = (std::min(training, size) + ranks.count() - 1) / ranks.count();
    // Batches too small to be halved take on the images that an epoch has left over.
    const bool may_grow = each >= fewest_per_rank && each < 2 * fewest_per_rank;
    return ranks.most(estimate.bytes(may_grow ? each + 1 : each));
  };

  int& size = task.plan.recipe.batch_size;
  int fitting = size;
  while (need(fitting) > available && fitting / 2 >= fewest_per_rank * ranks.count()) fitting /= 2;
  const double needed = need(size);
  if (needed <= available) return;

  const std::string shortage = fmt::format("needs about {} of memory, and {} are available",
                                           in_words(needed), in_words(available));
  if (need(fitting) > available) fail("This run {}. {}.", shortage, estimate.advice());
  if (stated.batch_size > 0)
    fail("--batch-size {} {}. Use --batch-size {}.", size, shortage, fitting);
  Optimiser::Kind& kind = task.plan.recipe.optimiser.kind;
  const bool drops_muon =
      kind == Optimiser::Kind::muon && stated.optimiser.empty() && !muon_pays(task.plan, fitting);
  monitor.warn(fmt::format("A batch of {} {}, so the batch size is {}{}.", size, shortage, fitting,
                           drops_muon ? " and the optimiser is sgd" : ""));
  size = fitting;
  if (drops_muon) kind = Optimiser::Kind::sgd;
  if (task.plan.start == Start::scratch) steady_rates(task.plan.recipe, task.plan.network, stated);
}

}  // namespace cosen
