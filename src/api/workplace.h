#pragma once

#include "api/run_folder.h"
#include "core/parallel.h"
#include "train/ranks.h"
#include "train/settings.h"
#include "train/task.h"

namespace cosen {

/// What `train` and `compare` work with. Of several ranks, only the first has a folder and a
/// monitor that is heard.
struct Workplace {
  Workplace(const Data& data, const TrainOptions& options, Verb verb, const Monitor& caller);

  /// The task, with a plan that suits the ranks and their memory.
  Task prepare(const Data& data, const TrainOptions& options) const;

  /// What a checkpoint must have been made with, and all ranks must agree on.
  Settings settings(const Task& task, const TrainOptions& options) const;

  Ranks& ranks;
  Monitor monitor;
  ThreadLimit threads;
  RunFolder folder;
  /// The cores of all ranks that a timed plan is sized for: those that the run began on.
  double planned_cores;
};

}  // namespace cosen
