/// The epoch loop: costs are updated, the network trains, and held-out images give new evidence.
#pragma once

#include <functional>
#include <vector>

#include "cosen/monitor.h"
#include "cosen/results.h"
#include "costs/method.h"
#include "model/inference.h"
#include "train/recipe.h"
#include "train/roles.h"

namespace cosen {

/// A network in training, and its samples: images or features.
struct Student {
  Engine engine;
  std::vector<ClassId> labels;
  BatchMaker plain_batch;
  std::function<Batch(std::span<const std::size_t>, Random&)> training_batch;
  Roles roles;
};

struct Trained {
  Weights weights;
  Decider decider;
  Matrix costs;
  std::vector<Epoch> epochs;
  std::int64_t images_trained = 0;
};

/// Trains the students side by side under one method, which learns from all their held-out samples.
/// The first student is the result; any others serve only to give evidence out of fold.
Trained run_epochs(std::span<Student> students, Method& method, const Recipe& recipe,
                   const Schedule& schedule, std::uint64_t seed, const Monitor& monitor);

}  // namespace cosen
