#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace cosen {

/// The value that `share` of `values` lie below, to the nearest rank. There must be at least one.
template <typename Value>
Value quantile(std::vector<Value> values, double share) {
  const auto rank = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, rank);
  return *rank;
}

template <typename Value>
Value median(std::vector<Value> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace cosen
