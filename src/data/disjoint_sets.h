#pragma once

#include <algorithm>
#include <numeric>

#include "core/types.h"

namespace cosen {

/// Sets that can be joined, each named by its first member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::ranges::iota(parents_, 0); }

  std::size_t first_of(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::size_t a, std::size_t b) {
    const auto [first, other] = std::minmax({first_of(a), first_of(b)});
    parents_[other] = first;
  }

 private:
  Indices parents_;
};

}  // namespace cosen
