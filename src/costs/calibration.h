/// Probabilities that mean what they say, from a few held-out images per class.
///
/// The logits are `scale * outputs + shift + tilt * log share + own bias`. Scale and tilt pool all
/// classes. Each class's own bias has a Gaussian prior, so it stays near zero unless many images
/// speak for it. Free per-class biases, or a full matrix, overfit the rare classes.
#pragma once

#include <span>

#include "core/matrix.h"
#include "costs/evidence.h"

namespace cosen {

/// softmax(scale * outputs + bias) are the probabilities for equal class shares.
struct Calibration {
  double scale = 1;
  Vector bias;
};

/// Without evidence, the scale is 1 and the bias is `shift`.
Calibration calibrate(const Evidence& evidence, const Vector& shift,
                      std::span<const int> training_counts);

}  // namespace cosen
