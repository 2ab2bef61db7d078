#pragma once

#include "api/run_folder.h"
#include "core/parallel.h"
#include "train/ranks.h"
#include "train/task.h"

namespace cosen {

/// What `train` and `compare` work with. Of several ranks, only the first has a folder and a
/// monitor that is heard.
struct Workplace {
  Workplace(const Data& data, const TrainOptions& options, std::string_view suffix,
            const Monitor& caller);

  /// The task, with a plan that suits the ranks and their memory.
  Task prepare(const Data& data, TrainOptions options) const;

  Ranks& ranks;
  Monitor monitor;
  ThreadLimit threads;
  RunFolder folder;
};

}  // namespace cosen
