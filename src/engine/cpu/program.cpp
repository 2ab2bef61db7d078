#include "engine/cpu/program.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "engine/cpu/flush_denormals.h"

namespace cosen::cpu {
namespace {

/// Hands out stretches of one block of memory, reusing those whose time is over.
class Arena {
 public:
  /// The offset of a stretch that is in use from time `first` to `last`. Call in order of `first`.
  std::size_t claim(std::size_t floats, int first, int last) {
    // The odd lines keep tensors of round sizes from competing for the same cache sets.
    floats = round_up<std::size_t>(floats, line_floats) + 5 * line_floats;
    std::erase_if(claims_, [&](const Claim& claim) { return claim.last < first; });
    std::size_t offset = 0;
    auto next = claims_.begin();
    for (; next != claims_.end() && next->begin < offset + floats; ++next) offset = next->end;
    claims_.insert(next, {offset, offset + floats, last});
    size_ = std::max(size_, offset + floats);
    return offset;
  }

  std::size_t size() const { return size_; }

 private:
  struct Claim {
    std::size_t begin;
    std::size_t end;
    int last;
  };
  std::vector<Claim> claims_;
  std::size_t size_ = 0;
};

}  // namespace

Program::Value Program::add_value(std::size_t floats_per_image) {
  values_.push_back({.floats_per_image = floats_per_image});
  return static_cast<Value>(values_.size()) - 1;
}

void Program::add_step(std::vector<Value> values, Work work, int chunk_size) {
  if (chunk_size > 0) {
    if (const int current = stages_.back().chunk_size; current > 0 && current != chunk_size) {
      add_barrier();
    }
    stages_.back().chunk_size = chunk_size;
  }
  for (const Value value : values) {
    if (value == none) continue;
    Storage& storage = values_[value];
    if (std::cmp_not_equal(storage.last_stage, position())) stages_.back().values.push_back(value);
    storage.last_step = steps_;
    storage.last_stage = static_cast<int>(position());
    if (storage.first_step < 0) {
      storage.first_step = storage.last_step;
      storage.first_stage = storage.last_stage;
    }
  }
  stages_.back().steps.push_back({std::move(values), std::move(work)});
  ++steps_;
}

void Program::add_barrier(std::function<void(int)> then) {
  stages_.back().then = std::move(then);
  stages_.emplace_back();
}

Program::Placement Program::place(int images) const {
  Arena shared;
  Arena local;
  std::vector<std::size_t> offsets(values_.size());
  for (int index = 0; const Stage& stage : stages_) {
    const int chunk = std::clamp(stage.chunk_size, 1, images);
    for (const Value value : stage.values) {
      const Storage& v = values_[value];
      if (v.first_stage != index) continue;
      offsets[value] = v.local()
                           ? local.claim(v.floats_per_image * chunk, v.first_step, v.last_step)
                           : shared.claim(v.floats_per_image * images, v.first_stage, v.last_stage);
    }
    ++index;
  }
  return {images, std::move(offsets), shared.size(), local.size()};
}

std::size_t Program::floats_for(int lanes, int images) const {
  const Placement placement = place(images);
  return placement.shared_floats + lanes * placement.local_floats;
}

void Program::allocate(int lanes, int images) {
  placement_ = place(images);
  shared_memory_.at_least(placement_.shared_floats);
  local_memory_.resize(lanes);
  for (Buffer& memory : local_memory_) memory.at_least(placement_.local_floats);
}

float* Program::locate(Value value, const Chunk& chunk) const {
  if (value == none) return nullptr;
  const Storage& storage = values_[value];
  const std::size_t offset = placement_.offsets[value];
  if (storage.local()) return local_memory_[chunk.lane.index].data() + offset;
  return shared_memory_.data() + offset + storage.floats_per_image * chunk.first;
}

void Program::run_lane(const Stage& stage, Lane& lane, int begin, int end) const {
  const int size = std::max(stage.chunk_size, 1);
  for (int first = begin; first < end; first += size) {
    const Chunk chunk{lane, first, std::min(size, end - first)};
    const Chunk next{lane, first + size, std::min(size, end - first - size)};
    lane.lookahead.restart();
    for (const Value value : stage.values) {
      if (next.count <= 0 || values_[value].local()) continue;
      lane.lookahead.add({locate(value, next), values_[value].floats_per_image * next.count});
    }
    for (const Step& step : stage.steps) {
      Data data{};
      std::ranges::transform(step.values, data.begin(), [&](Value v) { return locate(v, chunk); });
      step.work(chunk, data);
    }
  }
}

void Program::run(std::span<Lane> lanes, int images, std::size_t begin, std::size_t end) {
  const int lane_count = static_cast<int>(lanes.size());
  if (images == 0) return;
  if (images > placement_.images) allocate(lane_count, images);
  const int part = divide_up(images, lane_count);
  for (const Stage& stage : std::span(stages_).subspan(begin, end - begin)) {
    parallel_for(divide_up(images, part), [&](std::size_t index) {
      const ThreadLimit no_threads_within_kernels(1);
      [[maybe_unused]] const FlushDenormals flush;
      Lane& lane = lanes[index];
      run_lane(stage, lane, lane.index * part, std::min(images, (lane.index + 1) * part));
    });
    if (stage.then) stage.then(images);
  }
}

}  // namespace cosen::cpu
