/// The classes of a result, in the orders that reports list them in.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/types.h"
#include "cosen/results.h"

namespace cosen {

struct ClassRow : ClassMetrics {
  /// Empty if unknown.
  std::optional<int> training_images;
};

/// The model's classes in its order, then any that it lacks, whether or not they were measured.
std::vector<ClassRow> class_rows(const Results& results);

/// The measured classes by rising recall.
Indices weakest_first(std::span<const ClassRow> rows);

/// All classes by falling number of training images.
Indices commonest_first(std::span<const ClassRow> rows);

/// The classes without a recall.
Indices not_measured(std::span<const ClassRow> rows);

struct ConfusedPair {
  std::size_t truth = 0;
  std::size_t answer = 0;
};

/// The pairs that a report shows, worst first, and so those that `Exhibits::confusions` should
/// have examples of. A pair is the worse the more of its true class it takes.
std::vector<ConfusedPair> most_confused(const Results& results);

/// At most the first `count` of `values`.
template <typename T>
std::vector<T> first(const std::vector<T>& values, std::size_t count) {
  return {values.begin(), values.begin() + std::min(count, values.size())};
}

}  // namespace cosen
