#include <algorithm>
#include <cmath>

#include "costs/floors.h"
#include "costs/metrics.h"
#include "data/split.h"
#include "studies.h"
#include "train/head.h"

namespace cosen::bench {
namespace {

constexpr double floor_recall = 0.9;
constexpr int floor_seeds = 40;
constexpr int flattery_seeds = 20;

/// Deals each class's images afresh into a training and a test part of the same sizes as before,
/// so that runs differ in their test images too.
void deal_again(Dataset& data, std::uint64_t seed) {
  Random random = random_stream(seed, "deal");
  for (const Indices& images :
       group_by_class(data.labels, static_cast<int>(data.class_names.size()))) {
    std::vector<Part> parts = select(data.parts, images);
    std::ranges::shuffle(parts, random);
    for (std::size_t i = 0; i < images.size(); ++i) data.parts[images[i]] = parts[i];
  }
}

double mean_recall_of_others(const Metrics& metrics, ClassId label) {
  const auto classes = static_cast<double>(metrics.classes.size());
  return (metrics.balanced_accuracy.value * classes - metrics.classes[label].recall->value) /
         (classes - 1);
}

/// The same model with the threshold that just meets the floor on the measured images themselves.
Metrics with_hindsight(const Task& task, const Fit& run) {
  Decider decider = run.classifier.decider;
  Goal no_margin = decider.goal;
  no_margin.confidence = 0.5;
  const Scored& measured = run.measured;
  decider.thresholds = fit_thresholds(
      no_margin,
      {.outputs = measured.inference.outputs, .labels = select(task.data.labels, measured.images)});
  return measure(task.data, score(measured.images, measured.inference, decider), decider.goal);
}

/// The goal's figure on the held-out images less that on the test images.
double flattery(const Task& task, const Attempt& attempt, const Roles& roles) {
  const Dataset& data = task.data;
  const auto counts = count_labels(select(data.labels, roles.training), task.classes.size());
  const auto [network, trained, recipe] = train_head(
      task.plan.network, task.features, data.labels, roles,
      *make_method(attempt.method, counts, task.goal), {task.plan.recipe, attempt.seed}, {});
  Engine engine(network, trained.weights);
  const auto figure_on = [&, &decider = trained.decider](const Indices& images) {
    const Scored scored =
        score(images, infer_all(engine, batches_of(task.features), images), decider);
    return measure(data, scored, task.goal).headline.estimate.value;
  };
  return figure_on(roles.held_out) - figure_on(data.in(Part::test));
}

}  // namespace

void study_floor(Task& task, const std::string& floored_class) {
  const Goal& goal = task.goal =
      make_goal({.min_recall = {{floored_class, floor_recall}}}, task.classes, task.counts);
  const ClassId label = goal.floors.front().label;
  Runs recall;
  Runs others;
  Runs others_with_hindsight;
  int test_images = 0;
  for (std::uint64_t seed = 0; seed < floor_seeds; ++seed) {
    deal_again(task.data, seed);
    const Fit run = fit(task, {{}, seed}, {});
    const Metrics metrics = measure(task.data, run.measured, goal);
    test_images = metrics.classes[label].images;
    recall.push_back(metrics.classes[label].recall->value);
    others.push_back(mean_recall_of_others(metrics, label));
    others_with_hindsight.push_back(mean_recall_of_others(with_hindsight(task, run), label));
  }
  fmt::print(
      "| Class | Test images | Floor held | Its recall | Other classes | With hindsight |\n"
      "|---|--:|--:|--:|--:|--:|\n| {} | {} | {} of {} | {} | {} | {} |\n",
      floored_class, test_images,
      std::ranges::count_if(recall, [](double value) { return value >= floor_recall; }),
      floor_seeds, in_points(mean_over_runs(recall)), in_points(mean_over_runs(others)),
      in_points(mean_over_runs(others_with_hindsight)));
}

void study_flattery(Task& task) {
  fmt::print(
      "| Held out per class | Goal | `cosen` | `logit-adjust` | Difference "
      "|\n|---|---|--:|--:|--:|\n");
  for (const int most_per_class : {5, 100}) {
    for (const std::string objective : {"balanced", "worst-class"}) {
      task.goal = make_goal({.objective = objective}, task.classes, task.counts);
      Runs learned;
      Runs fixed;
      for (std::uint64_t seed = 0; seed < flattery_seeds; ++seed) {
        deal_again(task.data, seed);
        Random random = random_stream(seed, "flattery");
        const Dataset& data = task.data;
        const HoldOut split =
            hold_out(data.labels, data.groups, data.in(Part::train), 0.4, most_per_class, random);
        const Roles roles{split.kept, split.held};
        learned.push_back(flattery(task, {{}, seed}, roles));
        fixed.push_back(flattery(task, {{.method = "logit-adjust"}, seed}, roles));
      }
      fmt::print("| up to {} | {} | {} | {} | {} |\n", most_per_class, objective,
                 in_points(mean_over_runs(learned), true), in_points(mean_over_runs(fixed), true),
                 in_points(paired_difference(learned, fixed), true));
    }
  }
}

}  // namespace cosen::bench
