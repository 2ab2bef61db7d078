#include "costs/shares.h"

#include <algorithm>

namespace cosen {
namespace {

/// Rarer than any class in use, and still a normal number in single precision.
constexpr double least_share = 1e-12;

}  // namespace

Vector shares_of(std::span<const int> counts) {
  Vector shares(counts.size());
  std::ranges::copy(counts, shares.begin());
  return shares / std::max(shares.sum(), 1.0);
}

Vector log_training_shares(std::span<const int> counts) {
  Vector shares = shares_of(counts);
  const double largest = shares.maxCoeff();
  std::ranges::replace(shares, 0.0, largest);
  return finite_log(shares);
}

Vector balancing_weights(std::span<const int> counts) {
  const Vector weights = (-log_training_shares(counts)).array().exp();
  return weights / weights.dot(shares_of(counts));
}

Vector finite_log(const Vector& values) { return values.array().max(least_share).log(); }

Vector centred(const Vector& values) { return values.array() - values.mean(); }

Rows affine(const Rows& rows, double scale, const Vector& bias) {
  if (rows.rows() == 0) return Rows::Zero(0, bias.size());
  const Eigen::RowVectorXf added = bias.transpose().cast<float>();
  return (rows * static_cast<float>(scale)).rowwise() + added;
}

Rows softmax(Rows logits) {
  // Eigen's rounding depends on a row's alignment, so every row takes its turn in the same place.
  Eigen::RowVectorXf powers(logits.cols());
  for (auto row : logits.rowwise()) {
    powers = (row.array() - row.maxCoeff()).max(least_log_probability).exp();
    row = powers / powers.sum();
  }
  return logits;
}

}  // namespace cosen
