#pragma once

#include <cstdint>
#include <optional>

#include "cosen/results.h"
#include "model/classifier.h"
#include "model/inference.h"
#include "train/checkpoint.h"
#include "train/ranks.h"
#include "train/task.h"

namespace cosen {

/// One way to train on a task.
struct Attempt {
  MethodOptions method;
  std::uint64_t seed = 0;
  /// The wall time that training and measuring may take.
  std::optional<double> seconds;
  Checkpoint checkpoint;
  Ranks* ranks = &alone();
};

struct Fit {
  Classifier classifier;
  Training training;
  Source source = Source::none;
  /// Answers for images that the weights, costs and rule behind them had not seen.
  Scored measured;
  /// If a head was trained on features, what it was trained by.
  std::optional<Recipe> head_recipe;
};

/// Trains a classifier and scores it honestly. Test images play no part but in `Fit::measured`.
Fit fit(const Task& task, const Attempt& attempt, const Monitor& monitor);

/// What a training comes to, for a classifier that is the outcome of `epochs`.
Training training_of(const Task& task, const Classifier& classifier, std::vector<Epoch> epochs,
                     std::int64_t images_trained, double seconds);

/// The figures for images of `data`.
Metrics measure(const Dataset& data, const Scored& scored, const Goal& goal);

}  // namespace cosen
