#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/cpu/buffer.h"

namespace cosen::cpu {

/// The memory that a thread's next chunk will need. Kernels that are busy with arithmetic fetch a
/// little of it now and then, so that the steps that only move data never wait for it.
class Lookahead {
 public:
  void clear() { ranges_.clear(); }
  void add(std::span<const float> range) { ranges_.push_back(range); }

  void fetch(std::size_t lines) {
    if (ranges_.empty()) return;
    std::span<const float>& range = ranges_.back();
    const std::size_t floats = std::min(lines * line_floats, range.size());
    constexpr int into_second_level_cache = 2;
    for (std::size_t i = 0; i < floats; i += line_floats) {
      __builtin_prefetch(&range[i], 0, into_second_level_cache);
    }
    range = range.subspan(floats);
    if (range.empty()) ranges_.pop_back();
  }

 private:
  std::vector<std::span<const float>> ranges_;
};

/// What one thread works with. Each lane takes a fixed part of every batch and sums its own
/// gradients, so results do not depend on how threads are scheduled.
struct alignas(128) Lane {
  int index = 0;
  /// For a kernel's use within one call.
  Buffer scratch;
  Lookahead lookahead;
};

/// A few consecutive images of a batch, which one thread takes through several layers.
struct Chunk {
  Lane& lane;
  int first = 0;
  int count = 0;
};

}  // namespace cosen::cpu
