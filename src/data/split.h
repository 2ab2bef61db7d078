#pragma once

// Stratified splits that keep each group whole. `labels` and `groups` cover a whole data set, but
// only their entries at `from` are read, so other images cannot change a split. Results are sorted.

#include <span>
#include <vector>

#include "core/random.h"
#include "core/types.h"

namespace cosen {

/// A class with fewer images needs them all to learn from, and one held out would measure nothing.
inline constexpr int fewest_to_spare_one = 5;

struct HoldOut {
  Indices kept;
  Indices held;
};

/// Sets aside `share` of each class, but at least one image and at most `most_per_class`, as nearly
/// as whole groups allow. Every class keeps images; one below `fewest_to_spare_one` keeps them all.
HoldOut hold_out(std::span<const ClassId> labels, std::span<const int> groups,
                 std::span<const std::size_t> from, double share, int most_per_class,
                 Random& random);

/// Deals `from` into `count` folds, or into one for each group if there are fewer groups.
///
/// A class that is all one group lies in one fold, and the other folds together lack it.
std::vector<Indices> folds(std::span<const ClassId> labels, std::span<const int> groups,
                           std::span<const std::size_t> from, int count, Random& random);

/// The elements of `from` that are not in `fold`, which is sorted.
Indices without(std::span<const std::size_t> from, std::span<const std::size_t> fold);

}  // namespace cosen
