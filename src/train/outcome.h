/// What a finished run keeps beside its model, so that resuming it repeats its figures and no work.
#pragma once

#include "train/fit.h"

namespace cosen {

/// Leaves out the classifier, and what only the report's exhibits need.
Record outcome_of(const Fit& fit);

Fit restore_outcome(const Record& record, const Task& task, Classifier classifier);

}  // namespace cosen
