#pragma once

#include <span>
#include <string>

#include "core/matrix.h"
#include "core/types.h"
#include "cosen/metrics.h"
#include "costs/decider.h"
#include "costs/goal.h"

namespace cosen {

/// Scores `answers` and `probabilities` against the true `labels`, one of each per image.
///
/// `class_names` starts with the goal's classes. Any further names are classes that the model
/// lacks; their images appear in the confusion matrix and in no figure. Fails if no other is left.
Metrics measure(std::span<const std::string> class_names, std::span<const ClassId> labels,
                const Rows& probabilities, std::span<const Answer> answers, const Goal& goal);

}  // namespace cosen
