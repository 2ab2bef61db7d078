#pragma once

#include <functional>

#include "core/matrix.h"

namespace cosen {

/// A smooth function's value at a point. It also fills in the gradient there.
using Differentiable = std::function<double(const Vector& point, Vector& gradient)>;

/// Descends by L-BFGS from the origin, for a bounded number of steps, to the lowest point seen.
Vector minimise(const Differentiable& function, int dimensions);

}  // namespace cosen
