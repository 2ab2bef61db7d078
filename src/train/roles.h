/// Which images train the network, which steer its costs, and which measure it.
#pragma once

#include <cstdint>
#include <vector>

#include "cosen/results.h"
#include "costs/goal.h"
#include "train/task.h"

namespace cosen {

struct Measurement {
  Source source = Source::none;
  /// All that weights, costs and the decision rule may see.
  Indices pool;
  /// The images to measure on. Under cross-validation these are folds of the pool, each measured by
  /// a model fitted without it. Otherwise there is one, apart from the pool.
  std::vector<Indices> folds;
};

Measurement plan_measurement(const Task& task, std::uint64_t seed);

/// The parts that the images of a pool play in one fit.
struct Roles {
  Indices training;
  /// Evidence for the costs and the decision rule.
  Indices held_out;
  /// Folds of `training` whose out-of-fold outputs are evidence too. Only for a frozen network.
  std::vector<Indices> folds;
};

/// The images that will set a recall floor's threshold are always held out.
Roles assign_roles(const Task& task, const Indices& pool, const Goal& goal, bool needs_evidence,
                   std::uint64_t seed);

/// Two sorted lists as one.
Indices merged(const Indices& a, const Indices& b);

}  // namespace cosen
