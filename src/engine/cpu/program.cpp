#include "engine/cpu/program.h"

#include <algorithm>
#include <utility>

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

  void prolong(std::size_t offset, int last) {
    std::ranges::find(claims_, offset, &Claim::begin)->last = last;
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

Workspace::Workspace(int lane_count) : lanes(lane_count) {
  for (int index = 0; index < lane_count; ++index) lanes[index].index = index;
}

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

void Program::add_team_step(std::vector<Value> values, Work work) {
  if (!stages_.back().steps.empty()) add_barrier();
  add_step(std::move(values), std::move(work));
  stages_.back().for_team = true;
  add_barrier();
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
    std::vector<Value> ending;
    for (const Value value : stage.values) {
      const Storage& v = values_[value];
      if (v.first_stage != index) {
        if (v.last_stage == index) ending.push_back(value);
        continue;
      }
      if (v.local()) {
        const int count = stage.for_team ? images : chunk;
        offsets[value] = local.claim(v.floats_per_image * count, v.first_step, v.last_step);
        continue;
      }
      // The best place is that of a value which the chunk has just finished with: it is in the
      // cache.
      const auto vacant = std::ranges::find_if(ending, [&](Value old) {
        return values_[old].floats_per_image == v.floats_per_image &&
               values_[old].last_step < v.first_step;
      });
      if (vacant == ending.end()) {
        offsets[value] = shared.claim(v.floats_per_image * images, index, v.last_stage);
        continue;
      }
      offsets[value] = offsets[*vacant];
      shared.prolong(offsets[value], v.last_stage);
      ending.erase(vacant);
    }
    ++index;
  }
  return {images, std::move(offsets), shared.size(), local.size()};
}

std::size_t Program::floats_for(int lanes, int images) const {
  const Placement placement = place(images);
  return placement.shared_floats + lanes * placement.local_floats;
}

void Program::run_chunk(const Stage& stage, const Chunk& chunk, float* shared) const {
  float* local = chunk.lane().local.at_least(placement_.local_floats);
  const auto locate = [&](Value value) -> float* {
    if (value == none) return nullptr;
    const Storage& storage = values_[value];
    return (storage.local() ? local : shared + storage.floats_per_image * chunk.first) +
           placement_.offsets[value];
  };
  for (const Step& step : stage.steps) {
    Data data{};
    std::ranges::transform(step.values, data.begin(), locate);
    step.work(chunk, data);
  }
}

void Program::run_portion(const Stage& stage, Lane& lane, Portion portion, float* shared) const {
  const int size = std::max(stage.chunk_size, 1);
  const int end = portion.first + portion.count;
  Lookahead& lookahead = lane.lookahead;
  for (int first = portion.first; first < end; first += size) {
    const int next = first + size;
    lookahead.restart();
    for (const Value value : stage.values) {
      if (next >= end || values_[value].local()) continue;
      const std::size_t floats = values_[value].floats_per_image;
      lookahead.add({shared + placement_.offsets[value] + floats * next,
                     floats * std::min(size, end - next)});
    }
    run_chunk(stage, {{&lane, 1}, first, std::min(size, end - first), portion.index}, shared);
  }
}

void Program::run_lanes(const Stage& stage, std::span<Lane> lanes, int images,
                        float* shared) const {
  Portions portions(images, static_cast<int>(lanes.size()), std::max(stage.chunk_size, 1));
  for_lanes(lanes.first(portions.lanes()), [&](Lane& lane) {
    run_portion(stage, lane, portions.head(lane.index), shared);
    while (const auto tail = portions.take_tail(lane.index))
      run_portion(stage, lane, *tail, shared);
  });
}

void Program::run(Workspace& workspace, int images, std::size_t begin, std::size_t end) {
  if (images == 0) return;
  if (images > placement_.images) placement_ = place(images);
  float* shared = workspace.shared.at_least(placement_.shared_floats);
  const std::span<Lane> lanes = workspace.lanes;
  const ThreadLimit one_for_each_lane(static_cast<int>(lanes.size()));
  for (const Stage& stage : std::span(stages_).subspan(begin, end - begin)) {
    if (stage.for_team) {
      run_chunk(stage, {lanes, 0, images}, shared);
    } else if (!stage.steps.empty()) {
      run_lanes(stage, lanes, images, shared);
    }
    if (stage.then) stage.then(images);
  }
}

}  // namespace cosen::cpu
