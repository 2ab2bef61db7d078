#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace cosen {

/// A class's position in the list of class names.
using ClassId = std::int32_t;

/// Positions of some samples in a data set.
using Indices = std::vector<std::size_t>;

/// The size of one image or feature map, stored row by row with the channels innermost.
struct Shape {
  int height = 0;
  int width = 0;
  int channels = 0;

  std::size_t pixels() const { return static_cast<std::size_t>(height) * width; }
  std::size_t size() const { return pixels() * channels; }
  bool operator==(const Shape&) const = default;
};

/// How many of `labels` each of `classes` classes has.
inline std::vector<int> count_labels(std::span<const ClassId> labels, std::size_t classes) {
  std::vector<int> counts(classes);
  for (const ClassId label : labels) ++counts[label];
  return counts;
}

/// The elements of `values` at `indices`, in that order.
template <typename T>
std::vector<T> select(const std::vector<T>& values, std::span<const std::size_t> indices) {
  std::vector<T> selected;
  selected.reserve(indices.size());
  for (const std::size_t index : indices) selected.push_back(values[index]);
  return selected;
}

}  // namespace cosen
