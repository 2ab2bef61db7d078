#include "train/task.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "core/words.h"
#include "costs/method.h"
#include "data/audit.h"
#include "data/imbalance.h"
#include "data/listing.h"
#include "data/memory.h"
#include "data/split.h"
#include "nn/catalogue.h"
#include "train/roles.h"

namespace cosen {
namespace {

Workload size_up(const Listing& listing, const Survey& pictures) {
  Workload workload{.pictures = pictures, .all_images = listing.samples.size()};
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

/// An earlier run's network goes on looking at the region that it knows, unless told otherwise.
std::optional<Region> choose_crop(const std::string& option, const std::optional<Region>& earlier,
                                  const Monitor& monitor) {
  if (!option.empty() || !earlier) return parse_crop(option);
  monitor.note(fmt::format(
      "Keeping the earlier run's --crop {},{},{},{}. For whole pictures, add --crop none.",
      earlier->left, earlier->top, earlier->width, earlier->height));
  return earlier;
}

/// What starting from an earlier run puts in doubt.
void add_inherited_doubts(const Survey& pictures, Task& task, const Monitor& monitor) {
  const auto doubt = [&](const char* finding) {
    monitor.warn(task.inspection.findings.emplace_back(finding));
  };
  if (task.data.in(Part::test).empty()) {
    doubt(
        "If the earlier run learned from any of these images, the figures flatter. Give new ones "
        "with --test.");
  }
  if (!pictures.grey && task.plan.network.input.channels == 1) {
    doubt(
        "The earlier run's network sees only grey, so the pictures' colours are lost. To use them, "
        "leave out --weights.");
  }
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

Listing list_and_cut(const Data& data, const TrainOptions& options, const Monitor& monitor) {
  return cut_to_imbalance(list_data(data, options.data, monitor), options.data.imbalance,
                          options.seed);
}

/// Takes the classes, the goal and the audit from the task's data, and tells `monitor` of them.
void settle_classes(const GoalOptions& goal, Task& task, const Monitor& monitor) {
  require_trainable(task.data);
  require_known_test_class(task.data);

  const Indices training = task.data.in(Part::train);
  task.classes = task.data.class_names;
  task.classes.resize(task.data.trained_classes);
  task.counts = count_labels(select(task.data.labels, training), task.classes.size());
  task.plan.network.layers.back().operation = Dense{static_cast<int>(task.classes.size())};
  task.goal = make_goal(goal, task.classes, task.counts);

  task.inspection = audit(task.data);
  const auto [fewest, most] = std::ranges::minmax(task.counts);
  monitor.note(fmt::format("Data: {} to train on in {}, from {} down to {}.",
                           counted(training.size(), "image"), counted(task.classes.size(), "class"),
                           most, fewest));
  for (const std::string& finding : task.inspection.findings) monitor.warn(finding);
  if (!task.inspection.findings.empty()) monitor.note("`cosen inspect` gives the details.");
}

void refuse_picture_options(const TrainOptions& options) {
  const PlanOptions& plan = options.plan;
  for (const auto& [flag, given] : {std::pair{"--model", !plan.model.empty()},
                                    {"--weights", !plan.weights.empty()},
                                    {"--freeze", !plan.freeze.empty()},
                                    {"--image-size", plan.image_size != 0},
                                    {"--augment", plan.augment != "auto" && plan.augment != "none"},
                                    {"--crop", !options.data.crop.empty()}}) {
    if (!given) continue;
    fail(
        "{} is for images, and an array with two axes holds feature vectors. Leave it out, or give "
        "images the shape (count, height, width).",
        flag);
  }
}

Task prepare_vectors(const Data& data, int length, const TrainOptions& options,
                     const Monitor& monitor) {
  refuse_picture_options(options);
  const Listing listing = list_and_cut(data, options, monitor);
  Task task{.data = load_dataset(listing, {.vector_length = length}, monitor),
            .plan = make_vector_plan(size_up(listing, {}), length, options.plan)};
  settle_classes(options.goal, task, monitor);
  monitor.note("Plan: " + describe(task));
  task.features = std::move(task.data.vectors);
  return task;
}

}  // namespace

void check_method(const MethodOptions& options) {
  const std::vector<int> any_counts{1, 1};
  make_method(options, any_counts, {.counts = any_counts});
}

Task prepare(const Data& data, const TrainOptions& options, const Monitor& monitor) {
  if (const int length = vector_length_of(data); length > 0) {
    return prepare_vectors(data, length, options, monitor);
  }
  std::optional<StartingPoint> given;
  if (names_a_file(options.plan.weights)) given = open_weights(options.plan.weights);
  const std::optional<Preprocessing> earlier = given ? given->preprocessing : std::nullopt;
  if (earlier && earlier->vector_length > 0) {
    fail("{}: was trained on feature vectors, and has no weights for images.",
         options.plan.weights);
  }
  const std::optional<Region> crop =
      choose_crop(options.data.crop, earlier ? earlier->crop : std::nullopt, monitor);

  const Listing listing = list_and_cut(data, options, monitor);
  const Workload workload = size_up(listing, survey_listing(listing, crop));
  Task task{.plan = make_plan(workload, options.plan, given)};
  task.data = load_dataset(listing, {task.plan.decoded, crop, workload.pictures.window}, monitor);
  settle_classes(options.goal, task, monitor);
  if (earlier) add_inherited_doubts(workload.pictures, task, monitor);

  const bool frozen = task.plan.start == Start::head;
  const std::string& augment = options.plan.augment;
  if (frozen && augment != "auto" && augment != "none") {
    fail(
        "--augment {} cannot apply: the network is frozen and sees each image once. Add --freeze "
        "none to fine-tune it.",
        augment);
  }
  if (!frozen) {
    // The choice reads labels, so the images that will be measured have no say in it.
    const Indices seen =
        without(plan_measurement(task, options.seed).pool, task.data.in(Part::validation));
    task.augmentation =
        choose_augmentation(task.data.images, task.data.labels, seen, augment, task.plan.is_long);
  }
  monitor.note("Plan: " + describe(task));

  task.weights = starting_weights(task.plan, std::move(given), monitor);
  return task;
}

std::string describe(const Task& task) {
  return fmt::format("{}. Augmentation: {}.", describe(task.plan), describe(task.augmentation));
}

}  // namespace cosen
