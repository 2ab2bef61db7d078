/// Fits the plan's batch size to the ranks and the memory that a run has.
#pragma once

#include "train/ranks.h"
#include "train/task.h"

namespace cosen {

/// Gives each rank enough images for batch norm, and halves the batch until the run's estimated
/// memory is within the `available` bytes of every rank. A size that the user has `stated` is never
/// changed. A default optimiser becomes the one for the new size. Fails, saying what to change, if
/// no size will do.
void fit_batch_size(Task& task, const PlanOptions& stated, double available, Ranks& ranks,
                    const Monitor& monitor);

}  // namespace cosen
