#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/random.h"
#include "core/types.h"

namespace cosen {

/// A fixed random choice of `from`, as one list for each class that occurs there.
///
/// The classes share a `budget` equally, but each gives at least `fewest` images if it has them.
inline std::vector<Indices> sample_each_class(std::span<const ClassId> labels,
                                              std::span<const std::size_t> from, std::size_t budget,
                                              std::size_t fewest) {
  std::vector<Indices> classes;
  for (const std::size_t index : from) {
    classes.resize(std::max<std::size_t>(classes.size(), labels[index] + 1));
    classes[labels[index]].push_back(index);
  }
  std::erase_if(classes, [](const Indices& members) { return members.empty(); });
  Random random = random_stream(0, "class sample");
  for (Indices& members : classes) {
    std::ranges::shuffle(members, random);
    members.resize(std::min(members.size(), std::max(budget / classes.size(), fewest)));
  }
  return classes;
}

}  // namespace cosen
