#include "train/settings.h"

#include <fmt/ranges.h>

#include "core/fail.h"
#include "train/record.h"

namespace cosen {
namespace {

/// Starts a value that would tell a reader nothing.
constexpr char opaque = '#';

std::string mark(const Fingerprint& fingerprint) { return opaque + fingerprint.text(); }

template <typename Range>
std::string mark_of(const Range& values) {
  return mark(Fingerprint().add(values));
}

Settings data_settings(const Task& task) {
  const Dataset& data = task.data;
  Fingerprint pixels;
  if (data.preprocessing.vector_length > 0) pixels.add(task.features);
  for (std::size_t image = 0; image < data.images.size(); ++image) {
    pixels.add(std::span(data.images[image], data.images.shape().size()));
  }
  Fingerprint classes;
  for (const std::string& name : data.class_names) classes.add(name);
  const auto size_of = [&](Part part) { return fmt::to_string(data.in(part).size()); };
  return {{"the count of training images", size_of(Part::train)},
          {"the count of validation images", size_of(Part::validation)},
          {"the count of test images", size_of(Part::test)},
          {"the images", mark(pixels)},
          {"the class names", mark(classes)},
          {"the labels", mark_of(data.labels)},
          {"the splits", mark(Fingerprint().add(data.parts).add(data.groups))}};
}

Settings plan_settings(const Task& task, const PlanOptions& options) {
  const Plan& plan = task.plan;
  const Recipe& recipe = plan.recipe;
  Fingerprint weights;
  for (const auto& [name, tensor] : task.weights) weights.add(name).add(tensor.values);
  std::string frozen = plan.start == Start::head ? "all" : "none";
  if (plan.first_layer > 0) frozen = "up to " + plan.network.layers[plan.first_layer - 1].name;
  return {
      {"--model", plan.network.name},
      {"the starting weights", mark(weights)},
      {"--freeze", frozen},
      {"--image-size", fmt::format("{} x {}", plan.network.input.width, plan.network.input.height)},
      {"--augment", describe(task.augmentation)},
      {"--epochs", fmt::to_string(recipe.epochs)},
      {"--time", options.time > 0 ? fmt::format("{}s", options.time) : "unlimited"},
      {"--batch-size", fmt::to_string(recipe.batch_size)},
      {"--optimiser", name_of(recipe.optimiser)},
      {learning_rate_setting, fmt::to_string(recipe.learning_rate)},
      {"--weight-decay", fmt::to_string(recipe.optimiser.weight_decay)}};
}

Settings goal_settings(const Goal& goal, const GoalOptions& options) {
  std::vector<std::string> floors;
  floors.reserve(options.min_recall.size());
  for (const auto& [name, recall] : options.min_recall) {
    floors.push_back(fmt::format("{}={}", name, recall));
  }
  return {{"--objective", std::string(objective_name(goal.objective))},
          {"the --costs", mark_of(goal.costs)},
          {"--min-recall", floors.empty() ? "none" : fmt::format("{}", fmt::join(floors, " "))},
          {"--confidence", fmt::to_string(goal.confidence)},
          {"the --shares", mark_of(goal.stated_shares)},
          {"--unsure", fmt::to_string(goal.unsure)}};
}

Settings method_settings(const MethodOptions& options) {
  return {{"--method", options.method},
          {"--loss", options.loss},
          {"--rule", options.rule},
          {"--step", fmt::to_string(options.step)},
          {"--margin", fmt::to_string(options.margin)},
          {"--decay", fmt::to_string(options.decay)},
          {"--separability-mean", fmt::to_string(options.separability.mean)},
          {"--separability-deviation", fmt::to_string(options.separability.deviation)},
          {"--confusion-mean", fmt::to_string(options.confusion.mean)},
          {"--confusion-deviation", fmt::to_string(options.confusion.deviation)}};
}

}  // namespace

Settings settings_of(const Task& task, const TrainOptions& options) {
  Settings settings{{"cosen's version", COSEN_VERSION}, {"--seed", fmt::to_string(options.seed)}};
  settings.merge(data_settings(task));
  settings.merge(plan_settings(task, options.plan));
  settings.merge(goal_settings(task.goal, options.goal));
  settings.merge(method_settings(options.method));
  return settings;
}

std::string differences(const Settings& expected, const Settings& found) {
  std::vector<std::string> clauses;
  for (const auto& [name, value] : expected) {
    const std::string other = found.contains(name) ? found.at(name) : "unknown";
    if (other == value) continue;
    clauses.push_back(value.starts_with(opaque)
                          ? name + " differ"
                          : fmt::format("{} is {}, not {}", name, other, value));
  }
  return fmt::format("{}", fmt::join(clauses, "; "));
}

void require_agreement(const Settings& own, Ranks& ranks) {
  const Settings first = of_the_first(ranks, {.texts = own}).texts;
  if (const std::string found = differences(first, own); !found.empty()) {
    fail("Rank {} differs from the first: {}. Give every machine the same data and options.",
         ranks.rank(), found);
  }
}

}  // namespace cosen
