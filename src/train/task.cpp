#include "train/task.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/fail.h"
#include "core/words.h"
#include "costs/method.h"
#include "data/audit.h"
#include "data/imbalance.h"
#include "data/listing.h"
#include "model/inference.h"
#include "nn/catalogue.h"

namespace cosen {
namespace {

Workload size_up(const Listing& listing, const std::optional<Region>& crop) {
  Workload workload{.pictures = survey_listing(listing, crop), .all_images = listing.samples.size()};
  std::set<std::string_view> labels;
  for (const Sample& sample : listing.samples) {
    if (sample.part != Part::train) continue;
    ++workload.training_images;
    labels.insert(sample.label);
  }
  // Data too poor to train on is refused, with the cause, once it has been decoded.
  workload.training_images = std::max<std::size_t>(workload.training_images, 1);
  workload.classes = std::max(static_cast<int>(labels.size()), 1);
  return workload;
}

Weights starting_weights(const Plan& plan, std::optional<StartingPoint> given,
                         const Monitor& monitor) {
  if (plan.start == Start::scratch) return {};
  const Network& network = plan.network;
  if (!given && pretrained_repository(network.name).empty()) {
    fail("--model {} has no ImageNet weights. Leave out --weights, or choose another model.",
         network.name);
  }
  Weights weights = given ? std::move(given->weights) : pretrained_weights(network.name, monitor);
  return adopt(network, std::move(weights), 0);
}

}  // namespace

Task prepare(const std::filesystem::path& data, const TrainOptions& options, const Monitor& monitor) {
  std::optional<StartingPoint> given;
  if (names_a_file(options.plan.weights)) given = open_weights(options.plan.weights);
  const std::optional<Region> crop = parse_crop(options.data.crop);

  const Listing listing = cut_to_imbalance(list_data(data, options.data, monitor),
                                           options.data.imbalance, options.seed);
  const Workload workload = size_up(listing, crop);
  Task task{.plan = make_plan(workload, options.plan, given)};
  task.data = load_dataset(listing, {task.plan.decoded, crop, workload.pictures.window}, monitor);
  require_trainable(task.data);

  const Indices training = task.data.in(Part::train);
  task.classes = task.data.class_names;
  task.classes.resize(task.data.trained_classes);
  task.counts = count_labels(select(task.data.labels, training), task.classes.size());
  task.plan.network.layers.back().operation = Dense{static_cast<int>(task.classes.size())};
  make_method(options.method, task.counts, make_goal(options.goal, task.classes, task.counts));

  task.inspection = audit(task.data);
  const auto [fewest, most] = std::ranges::minmax(task.counts);
  monitor.note(fmt::format("Data: {} to train on in {}, from {} down to {}.",
                           counted(training.size(), "image"), counted(task.classes.size(), "class"),
                           most, fewest));
  for (const std::string& finding : task.inspection.findings) monitor.warn(finding);
  if (!task.inspection.findings.empty()) monitor.note("`cosen inspect` gives the details.");

  const bool frozen = task.plan.start == Start::head;
  const std::string& augment = options.plan.augment;
  if (frozen && augment != "auto" && augment != "none") {
    fail("--augment {} cannot apply: the network is frozen and sees each image once. Add --freeze "
         "none to fine-tune it.", augment);
  }
  if (!frozen) task.augmentation = choose_augmentation(task.data.images, task.data.labels, training, augment);
  monitor.note("Plan: " + describe(task));

  task.weights = starting_weights(task.plan, std::move(given), monitor);
  if (frozen) task.features = features_of(task.plan.network, task.weights, task.data.images, monitor);
  return task;
}

Rows features_of(const Network& network, const Weights& weights, const Images& images,
                 const Monitor& monitor) {
  Indices all(images.size());
  std::iota(all.begin(), all.end(), 0);
  Engine engine(network, weights);
  const auto progress = [&](double done) { monitor.progress("Computing features", done); };
  return infer_all(engine, batches_of(images), all, progress).features;
}

std::string describe(const Task& task) {
  return fmt::format("{}. Augmentation: {}.", describe(task.plan), describe(task.augmentation));
}

}  // namespace cosen
