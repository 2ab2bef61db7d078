/// Recall floors that hold on new images with a stated confidence.
///
/// A class's threshold is an order statistic of its held-out images' log odds, which bounds recall
/// whatever their distribution. The odds come from the raw outputs, not from calibrated
/// probabilities: calibration is fitted to the same images, and would void the bound.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "costs/evidence.h"
#include "costs/goal.h"

namespace cosen {

/// The fewest held-out images of a class that can support a floor: 22 for 0.9 at 90% confidence.
int images_needed(double recall, double confidence);

/// How many of `images` may fall below the threshold. Negative if they are too few for the floor.
int misses_allowed(int images, double recall, double confidence);

/// One message for each floor that `held_out_counts` cannot support, with how many it would take.
std::vector<std::string> unsupported_floors(const Goal& goal, std::span<const int> held_out_counts,
                                            std::span<const std::string> class_names);

/// One threshold for each floor. With too few images it lets them all through, and with none it
/// changes no answer. Floors that cannot hold together each get the threshold they would have
/// alone.
Vector fit_thresholds(const Goal& goal, const Evidence& evidence);

/// For each sample, the class whose threshold it passes by the most, if it passes any.
std::vector<std::optional<ClassId>> claims(std::span<const Floor> floors, const Vector& thresholds,
                                           const Rows& outputs);

}  // namespace cosen
