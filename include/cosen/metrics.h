/// How well a classifier did on a set of labelled images.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cosen {

/// A figure and its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct ClassMetrics {
  std::string name;
  /// How many of the images truly are of this class.
  int images = 0;
  /// False for a class that the model lacks. Its images count towards no figure.
  bool in_model = true;
  /// Empty where not measured: the class has no images, or the model lacks it.
  std::optional<Estimate> recall;
  /// Empty where recall is, and for a class that was never the answer.
  std::optional<Estimate> precision;
};

/// The figure that the goal is about.
struct Headline {
  /// In lower case, such as "balanced accuracy" or "expected cost".
  std::string name;
  Estimate estimate;
  /// A cost is in the cost file's unit, and lower is better. Any other figure runs from 0 to 1.
  bool is_cost = false;
};

/// The images whose highest probability falls in one narrow range.
struct CalibrationBin {
  /// The mean of that probability.
  double confidence = 0;
  /// How often the most probable class was the true one.
  double accuracy = 0;
  /// The bin's part of all images, at the goal's class shares.
  double share = 0;
  int images = 0;
};

/// Whether probabilities mean what they say, at the goal's class shares.
struct CalibrationMetrics {
  /// Expected calibration error: the mean gap between confidence and accuracy.
  double error = 0;
  /// The shares in words: "equal", "training" or "stated".
  std::string shares;
  /// The bins that hold images, by rising confidence.
  std::vector<CalibrationBin> bins;
};

struct FloorMetrics {
  std::string name;
  double asked = 0;
  /// The confidence with which the floor was to hold.
  double confidence = 0;
  /// Empty if the class has no images.
  std::optional<Estimate> achieved;
};

/// What it buys to have a person look at the images marked as unsure.
struct ReviewMetrics {
  int unsure = 0;
  int mistakes = 0;
  int unsure_mistakes = 0;
  /// The headline figure if every unsure image were given its true class.
  Estimate headline_after;
};

struct TradePoint {
  double recall = 0;
  /// The share of the other classes' images that are taken for this class.
  double false_alarms = 0;
};

/// What more recall of one class costs in false alarms.
struct TradeCurve {
  std::string name;
  /// By rising recall.
  std::vector<TradePoint> points;
  /// Where the model's answers stand.
  TradePoint chosen;
};

/// Means over classes take in the measured classes only.
struct Metrics {
  /// How many images stand behind the figures.
  int images = 0;
  Headline headline;
  Estimate balanced_accuracy;
  Estimate accuracy;
  Estimate worst_recall;
  Estimate macro_precision;
  Estimate macro_f1;
  Estimate g_mean;
  /// The mean area under each class's ROC curve against the rest. Needs two measured classes.
  std::optional<Estimate> auc;
  /// Per image, at the goal's class shares. Needs a cost matrix.
  std::optional<Estimate> expected_cost;
  CalibrationMetrics calibration;
  /// The model's classes in its order, then any that it lacks.
  std::vector<ClassMetrics> classes;
  /// Image counts as [true class][answer], square, in the order of `classes`.
  std::vector<std::vector<int>> confusion;
  std::vector<FloorMetrics> floors;
  ReviewMetrics review;
  /// For a few classes: those with a floor, then the costliest to miss or the rarest.
  std::vector<TradeCurve> trades;
};

}  // namespace cosen
