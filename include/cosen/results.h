/// What training, evaluating, comparing and predicting return: plain values, from which the
/// terminal text, `metrics.json` and `report.html` are all drawn.
///
/// A class is a position in `classes`. A matrix over classes is stored row by row, and its row is
/// the true class.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cosen/metrics.h"

namespace cosen {

/// The images that figures were measured on. No weight, cost or decision rule has seen them.
enum class Source {
  none,              ///< Too few images to spare any, so nothing was measured.
  test_set,          ///< A set that the user gave.
  cross_validation,  ///< Every image, each scored by a model fitted without it.
  untouched_slice,   ///< A stratified share of the data, set aside before training.
};

/// How to repeat a run.
struct Provenance {
  std::string command;
  std::vector<std::pair<std::string, std::string>> settings;  ///< Option names and values.
  std::string version;
};

struct Epoch {
  double loss = 0;
  double learning_rate = 0;
  /// The goal's own measure, and balanced accuracy, on the validation images if there are any.
  std::optional<double> score;
  std::optional<double> balanced_accuracy;
  /// The matrix between the last layer and the loss during this epoch. Empty if there is none.
  std::vector<float> costs;
};

struct Training {
  std::string method;
  std::string network;
  std::string plan;                 ///< What was trained and for how long, in words.
  std::int64_t images_trained = 0;  ///< The total over all steps.
  double seconds = 0;
  std::vector<Epoch> epochs;
  /// Measured on the images that costs and the decision rule were fitted to, so it flatters.
  std::optional<Metrics> validation;
};

/// One image and the model's answer to it.
struct Example {
  std::string name;
  int truth = 0;
  int answer = 0;
  double confidence = 0;  ///< The probability of `answer`.
  /// A JPEG or PNG file of the image as the network sees it. A report has room for about 40 kB
  /// each.
  std::string picture;
  /// How strongly each part of the picture spoke for `answer`, row by row, on any scale.
  /// Empty if the network has no such map.
  std::vector<float> activation;
  int activation_width = 0;
};

/// One image's place on a flat map of the network's features, on any scale.
struct MapPoint {
  float x = 0;
  float y = 0;
  int truth = 0;
};

/// What the report shows beside the figures. Any part may be empty.
struct Exhibits {
  /// How many examples and points a report has room for. It leaves out any more.
  static constexpr std::size_t most_pairs = 6;
  static constexpr std::size_t most_examples_per_pair = 4;
  static constexpr std::size_t most_in_gallery = 12;
  static constexpr std::size_t most_map_points = 3000;

  /// A matrix over classes: near 0 where the row's class stands clear of the column's, 1 or more
  /// where they mix, and NaN where it is unknown.
  std::vector<float> separability;
  std::vector<MapPoint> feature_map;
  /// Examples of the most confused pairs, in any order: `truth` and `answer` name the pair.
  std::vector<Example> confusions;
  /// The most confident or costly mistakes, worst first.
  std::vector<Example> mistakes;
  /// Images whose label is likely wrong, likeliest first.
  std::vector<Example> doubtful_labels;
};

/// The outcome of training or of evaluating a model.
struct Results {
  std::string goal;                  ///< In words, as in "the highest balanced accuracy".
  std::vector<std::string> classes;  ///< The model's, with which `metrics.classes` starts.
  std::vector<int> training_images;  ///< For each class. Empty if unknown.
  Source source = Source::none;
  Metrics metrics;  ///< Not read when `source` is `none`.
  /// A sentence for each thing about the data that puts the figures in doubt.
  std::vector<std::string> findings;
  int unreadable = 0;  ///< How many files were left out. One of `findings` says so too.
  std::optional<Training> training;
  Exhibits exhibits;
  Provenance provenance;
};

/// A figure that methods are compared on.
struct Measure {
  std::string name;      ///< In lower case, such as "balanced accuracy".
  bool is_cost = false;  ///< As in `Headline`.
};

/// One method's figures for one measure, over the seeds of a comparison.
struct Standing {
  std::vector<double> values;  ///< One for each seed.
  Estimate mean;               ///< The ends of an interval are NaN where one seed gives none.
  /// This method minus the reference, paired by seed. Empty for the reference itself.
  std::optional<Estimate> difference;
  bool within_noise = true;  ///< Whether chance could explain `difference`.
};

struct ComparedMethod {
  std::string name;
  std::vector<Standing> standings;  ///< One for each of `Comparison::measures`.
  std::vector<double> recall;       ///< Each class's mean over the seeds; NaN if not measured.
  double seconds = 0;               ///< The mean time to train.
};

/// Methods run on the same split, recipe and seeds.
struct Comparison {
  std::string goal;
  std::vector<std::string> classes;
  std::vector<int> training_images;
  Source source = Source::none;
  int images = 0;  ///< How many images each run was measured on.
  std::vector<std::uint64_t> seeds;
  std::vector<Measure> measures;  ///< The goal's own first.
  std::vector<ComparedMethod> methods;
  std::size_t reference = 0;  ///< The method that differences are taken from.
  std::vector<std::string> findings;
  int unreadable = 0;
  Provenance provenance;
};

/// The answer for one image.
struct Prediction {
  std::string name;
  std::string label;
  double confidence = 0;             ///< The probability of `label`.
  bool unsure = false;               ///< Whether a person should look at it.
  std::vector<float> probabilities;  ///< One for each of the model's classes.
  std::string problem;               ///< Why the file could not be read. It then has no label.
};

}  // namespace cosen
