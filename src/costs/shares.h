/// Class shares, and the logarithms and softmax that move probabilities between them.
#pragma once

#include <span>

#include "core/matrix.h"

namespace cosen {

Vector shares_of(std::span<const int> counts);

/// The log of each class's share of the training set. A class without images stands as the largest,
/// so that nothing which favours rare classes favours it.
Vector log_training_shares(std::span<const int> counts);

/// Each class's weight such that all classes count alike, and the mean training image weighs 1.
Vector balancing_weights(std::span<const int> counts);

/// Logarithms that stay finite at zero.
Vector finite_log(const Vector& values);

Vector centred(const Vector& values);

/// `scale * rows`, with `bias` added to each row.
Rows affine(const Rows& rows, double scale, const Vector& bias);

/// Where `softmax` cuts off. Below it, products of probabilities would be slow, denormal numbers.
constexpr float least_log_probability = -30;

/// Of each row.
Rows softmax(Rows logits);

}  // namespace cosen
