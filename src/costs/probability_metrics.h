/// The figures that need probabilities, where the rest of `Metrics` needs only answers.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/types.h"
#include "cosen/metrics.h"

namespace cosen {

// In each, `groups[c]` lists the rows of `probabilities` that are truly of class c.

/// For each class with images, the area under its ROC curve against the rest. Empty unless there
/// are two such classes.
std::vector<Estimate> areas_under_curves(const Rows& probabilities,
                                         std::span<const Indices> groups);

/// In 15 bins of equal width, with images weighted so that the classes have the given shares.
CalibrationMetrics measure_calibration(const Rows& probabilities, std::span<const Indices> groups,
                                       std::span<const double> shares);

/// Recall against false alarms as a threshold on the class's probability falls.
std::vector<TradePoint> trade_points(const Rows& probabilities, std::span<const Indices> groups,
                                     ClassId label);

}  // namespace cosen
