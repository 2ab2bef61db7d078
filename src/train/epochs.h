/// The epoch loop: costs are updated, the network trains, and held-out images give new evidence.
#pragma once

#include <functional>
#include <vector>

#include "cosen/monitor.h"
#include "cosen/results.h"
#include "costs/method.h"
#include "model/inference.h"
#include "train/checkpoint.h"
#include "train/ranks.h"
#include "train/recipe.h"
#include "train/roles.h"

namespace cosen {

/// A network in training, and its samples: images or features.
struct Student {
  Engine engine;
  std::vector<ClassId> labels;
  BatchMaker plain_batch;
  /// `progress` runs from 0 to 1 over the training.
  std::function<Batch(std::span<const std::size_t>, double progress, Random&)> training_batch;
  Roles roles;
};

/// How one training is to go.
struct Course {
  Recipe recipe;
  std::uint64_t seed = 0;
  /// The wall time allowed. It must also cover inference on `images_to_score` images afterwards.
  std::optional<double> seconds;
  std::size_t images_to_score = 0;
  /// Training goes on from this, if it holds anything.
  Checkpoint checkpoint;
  /// The students' engines must have these as their peers, if there are several.
  Ranks* ranks = &alone();
};

struct Trained {
  Weights weights;
  Decider decider;
  Matrix costs;
  std::vector<Epoch> epochs;
  std::int64_t images_trained = 0;
};

/// The entries that the epochs' cost matrices may have together. Past it, only the latest is added.
constexpr std::size_t most_costs_recorded = 8'000'000;

/// Trains the students side by side under one method, which learns from all their held-out samples.
/// The first student is the result; any others serve only to give evidence out of fold.
Trained run_epochs(std::span<Student> students, Method& method, const Course& course,
                   const Monitor& monitor);

}  // namespace cosen
