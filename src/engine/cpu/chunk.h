#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "engine/cpu/buffer.h"
#include "engine/cpu/flush_denormals.h"

namespace cosen::cpu {

/// For `__builtin_prefetch`.
inline constexpr int into_second_level_cache = 2;

/// The memory that a thread's next chunk will need. Kernels that are busy with arithmetic fetch a
/// little of it now and then, so that the steps that only move data need not wait for it.
class Lookahead {
 public:
  /// Call as a chunk starts, then `add` what the next one needs.
  void restart() {
    ranges_.clear();
    expected_calls_ = std::max<std::size_t>(std::exchange(calls_, 0), 1);
    floats_per_call_ = 0;
  }

  /// Spreads the range evenly over the chunk, supposing that it has as many calls as the last.
  void add(std::span<const float> range) {
    constexpr std::size_t most_lines_in_flight = 24;
    if (std::ranges::any_of(ranges_, [&](auto added) { return added.data() == range.data(); }))
      return;
    ranges_.push_back(range);
    floats_per_call_ = std::min(floats_per_call_ + range.size() / expected_calls_ + 1,
                                most_lines_in_flight * line_floats);
  }

  void fetch_some() {
    ++calls_;
    if (ranges_.empty()) return;
    std::span<const float>& range = ranges_.back();
    const std::size_t floats =
        std::min(round_up<std::size_t>(floats_per_call_, line_floats), range.size());
    for (std::size_t i = 0; i < floats; i += line_floats) {
      __builtin_prefetch(&range[i], 0, into_second_level_cache);
    }
    range = range.subspan(floats);
    if (range.empty()) ranges_.pop_back();
  }

 private:
  std::vector<std::span<const float>> ranges_;
  std::size_t calls_ = 0;
  std::size_t expected_calls_ = 1;
  std::size_t floats_per_call_ = 0;
};

/// What one thread works with.
struct alignas(128) Lane {
  int index = 0;
  /// For a kernel's use within one call.
  Buffer scratch;
  Lookahead lookahead;
  /// For the values that never leave one stage.
  Buffer local;
};

/// Calls `job(lane)` for each lane, on that lane's thread, and with no further threads to call on.
template <typename Job>
void for_lanes(std::span<Lane> lanes, const Job& job) {
  on_threads(static_cast<int>(lanes.size()), [&](int index) {
    const ThreadLimit no_threads_within_kernels(1);
    [[maybe_unused]] const FlushDenormals flush;
    job(lanes[index]);
  });
}

/// Consecutive images of a batch, and the lanes that work on them: one that takes a few images
/// through several layers, or all of them on one layer of the whole batch.
struct Chunk {
  std::span<Lane> team;
  int first = 0;
  int count = 0;
  /// Which sums and gradients to add to. A team may use as many from here on as it has lanes.
  int portion = 0;

  Lane& lane() const { return team.front(); }
};

}  // namespace cosen::cpu
