/// The goal as a smooth function of the scores: each image gives a sharp softmax of its scores in
/// place of one answer. Counted answers would jump with every image of a rare class.
#pragma once

#include <span>

#include "core/matrix.h"
#include "core/types.h"
#include "costs/goal.h"

namespace cosen {

/// Higher is better. Classes without samples are left out.
double smooth_score(const Goal& goal, const Rows& scores, std::span<const ClassId> labels);

/// Whether the best offsets depend on how the classes overlap, and so on held-out images.
bool needs_fitting(Objective objective);

/// What to add to calibrated `logits`, for equal shares, so that the largest serves the goal best.
///
/// For balanced accuracy, accuracy and costs, theory gives the answer: `importance(goal)`. For the
/// other goals the offsets start there and are fitted, each shrunk by how few samples it has.
Vector fit_offsets(const Goal& goal, const Rows& logits, std::span<const ClassId> labels);

}  // namespace cosen
