#include "made_up.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/random.h"

namespace cosen {
namespace {

constexpr int images_per_class = 200;

Estimate around(double value, double margin = 0.02) {
  return {value, std::max(value - margin, 0.0), std::min(value + margin, 1.0)};
}

Metrics full_metrics(const std::vector<std::string>& names, Random& random) {
  const int classes = static_cast<int>(names.size());
  Metrics metrics = {.images = images_per_class * classes,
                     .headline = {"balanced accuracy", around(0.781)},
                     .balanced_accuracy = around(0.781),
                     .accuracy = around(0.79),
                     .worst_recall = around(0.6),
                     .macro_precision = around(0.77),
                     .macro_f1 = around(0.76),
                     .g_mean = around(0.75),
                     .auc = around(0.96),
                     .calibration = {.error = 0.021, .shares = "equal"},
                     .review = {120, 400, 80, around(0.83)}};
  metrics.confusion.assign(classes, std::vector<int>(classes));
  for (int p = 0; p < classes; ++p) {
    const int found = 190 - 70 * p / (classes - 1);
    const double recall = static_cast<double>(found) / images_per_class;
    metrics.classes.push_back(
        {names[p], images_per_class, true, around(recall, 0.05), around(0.8)});
    metrics.confusion[p][p] = found;
    for (int missed = found; missed < images_per_class; ++missed) {
      const std::size_t step = missed % 2 == 0 ? 1 : 1 + random() % (classes - 1);
      ++metrics.confusion[p][(p + step) % classes];
    }
  }
  for (int tenth = 3; tenth < 10; ++tenth) {
    metrics.calibration.bins.push_back(
        {tenth / 10.0 + 0.05, tenth * 0.105, tenth / 42.0, 10 * tenth});
  }
  TradeCurve& trade =
      metrics.trades.emplace_back(TradeCurve{.name = names.back(), .chosen = {0.6, 0.023}});
  for (int i = 0; i <= 20; ++i) trade.points.push_back({i / 20.0, 0.5 * std::pow(i / 20.0, 6)});
  return metrics;
}

Training full_training(const std::vector<int>& counts, int epochs) {
  Training training = {"cosen", "resnet18", "Fine-tuning the last block.", 12'345, 185};
  for (int e = 0; e < epochs; ++e) {
    const double balanced = 0.8 - 0.4 / (e + 1);
    Epoch& epoch = training.epochs.emplace_back(
        Epoch{2.0 / (e + 1), 0.1 * (epochs - e) / epochs, balanced, balanced});
    std::vector<float> row;
    row.reserve(counts.size());
    for (const double count : counts)
      row.push_back(std::pow(count / counts.front(), e / (e + 1.0)));
    while (epoch.costs.size() < row.size() * row.size()) {
      epoch.costs.insert(epoch.costs.end(), row.begin(), row.end());
    }
  }
  return training;
}

Exhibits full_exhibits(int classes, const std::string& picture, Random& random) {
  std::normal_distribution<float> noise;
  Exhibits exhibits;
  for (int i = 0; i < classes * classes; ++i)
    exhibits.separability.push_back(0.6F + 0.15F * noise(random));
  for (int i = 0; i < 5000; ++i) {
    const int c = static_cast<int>(random() % classes);
    exhibits.feature_map.push_back(
        {5 * std::cos(c * 2.4F) + noise(random), 5 * std::sin(c * 1.7F) + noise(random), c});
  }
  const std::vector<float> activation = {0, 1, 1, 0, 1, 4, 3, 0, 0, 2, 2, 0, 0, 0, 0, 0};
  for (int i = 0; i < 4 * std::min(classes, 100); ++i) {
    const int c = classes - 1 - i / 4;
    exhibits.confusions.push_back({"photos/private-" + std::to_string(i) + ".png", c,
                                   (c + 1) % classes, 0.97, picture, activation, 4});
  }
  exhibits.mistakes = exhibits.doubtful_labels = exhibits.confusions;
  return exhibits;
}

}  // namespace

Results always_the_majority() {
  const Estimate half = {0.5, 0.48, 0.64};
  return {.goal = "the highest balanced accuracy",
          .classes = {"good", "scratch"},
          .training_images = {9900, 100},
          .source = Source::test_set,
          .metrics = {
              .images = 1000,
              .headline = {"balanced accuracy", half},
              .balanced_accuracy = half,
              .accuracy = {0.99, 0.98, 0.995},
              .classes = {{"good", 990, true, Estimate{1, 0.996, 1}, Estimate{0.99, 0.98, 0.995}},
                          {"scratch", 10, true, Estimate{0, 0, 0.28}}},
              .confusion = {{990, 0}, {10, 0}}}};
}

Results full_results(const std::vector<std::string>& names, int epochs,
                     const std::string& picture) {
  Random random = random_stream(0, "made up");
  const int classes = static_cast<int>(names.size());
  Results results = {
      .goal = "the highest balanced accuracy",
      .classes = names,
      .source = Source::untouched_slice,
      .metrics = full_metrics(names, random),
      .findings = {"2 pictures appear under more than one label."},
      .unreadable = 3,
      .exhibits = full_exhibits(classes, picture, random),
      .provenance = {"cosen train photos/", {{"seed", "7"}, {"method", "cosen"}}, "1.2.3"}};
  for (int c = 0; c < classes; ++c) {
    results.training_images.push_back(std::lround(5000 * std::pow(0.01, c / (classes - 1.0))));
  }
  results.training = full_training(results.training_images, epochs);
  results.training->validation = results.metrics;
  results.training->validation->headline.estimate =
      results.training->validation->balanced_accuracy = around(0.9);
  return results;
}

std::vector<std::string> numbered_classes(int count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (int c = 0; c < count; ++c) names.push_back("class " + std::to_string(c));
  return names;
}

Comparison three_methods() {
  return {.goal = "the highest balanced accuracy",
          .classes = {"good", "scratch"},
          .training_images = {9900, 100},
          .source = Source::test_set,
          .images = 1000,
          .seeds = {0, 1},
          .measures = {{"balanced accuracy"}},
          .methods = {{"ce",
                       {{{0.69, 0.71}, around(0.7), Estimate{-0.15, -0.18, -0.12}, false}},
                       {1, 0.4},
                       30},
                      {"cosen", {{{0.84, 0.86}, around(0.85)}}, {0.9, 0.8}, 32},
                      {"logit-adjust",
                       {{{0.85, 0.83}, around(0.84), Estimate{-0.01, -0.04, 0.02}, true}},
                       {0.92, 0.76},
                       30}},
          .reference = 1,
          .provenance = {"cosen compare photos/", {}, "1.2.3"}};
}

}  // namespace cosen
