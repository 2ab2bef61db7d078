#pragma once

#include <Eigen/Core>

namespace cosen {

/// A table over classes. Where it relates two, the row is the true class.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// One number per class.
using Vector = Eigen::VectorXd;

/// One row per sample: a network's outputs, its features, or probabilities.
using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace cosen
