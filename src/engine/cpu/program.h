/// The order in which work is done, and where its tensors live.
///
/// A layer at a time over a whole batch leaves small networks waiting for memory. Instead each
/// thread takes a chunk of a few images through a whole stage of steps while it is in the cache,
/// and threads meet only where the mathematics demands it: at batch norm's statistics. Kernels are
/// therefore plain single-threaded code, and all fusion of layers happens here. Where images are
/// too few to go round, a layer is a stage of its own, and its kernel splits it among all threads.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "engine/cpu/chunk.h"
#include "engine/cpu/portions.h"

namespace cosen::cpu {

/// The memory that programs run in, one at a time.
struct Workspace {
  std::vector<Lane> lanes;
  /// For the values that pass from one stage to another.
  Buffer shared;

  explicit Workspace(int lane_count);
};

class Program {
 public:
  /// A tensor with the same number of floats for each image.
  using Value = int;
  /// Stands for a value that a step can do without. Its data is null.
  static constexpr Value none = -1;
  /// The chunk's part of each value that a step names, in the same order.
  using Data = std::array<float*, 3>;
  using Work = std::function<void(const Chunk&, const Data&)>;

  Value add_value(std::size_t floats_per_image);

  /// `chunk_size` is how many images the step needs at a time to run well, or 0 if any will do.
  void add_step(std::vector<Value> values, Work work, int chunk_size = 0);

  /// A step that gets the whole batch as one chunk, with all lanes as its team.
  void add_team_step(std::vector<Value> values, Work work);

  /// Waits for the whole batch to get this far, then calls `then` with the batch's size.
  void add_barrier(std::function<void(int)> then = {});

  /// The number of stages so far. After a barrier, `run` can stop and start here.
  std::size_t position() const { return stages_.size() - 1; }

  /// Takes `images` images through the stages from `begin` up to `end`.
  void run(Workspace& workspace, int images, std::size_t begin, std::size_t end);

  /// The floats of memory that `run` takes.
  std::size_t floats_for(int lanes, int images) const;

 private:
  struct Step {
    std::vector<Value> values;
    Work work;
  };

  struct Stage {
    std::vector<Step> steps;
    int chunk_size = 0;
    bool for_team = false;
    std::function<void(int)> then;
    /// All that its steps name, once each.
    std::vector<Value> values;
  };

  struct Storage {
    std::size_t floats_per_image = 0;
    int first_step = -1;
    int last_step = -1;
    int first_stage = -1;
    int last_stage = -1;

    /// A value that never leaves one stage needs room for only a chunk in each lane.
    bool local() const { return first_stage == last_stage; }
  };

  /// Where each value lies, for batches up to some size.
  struct Placement {
    int images = 0;
    std::vector<std::size_t> offsets;
    std::size_t shared_floats = 0;
    std::size_t local_floats = 0;
  };

  Placement place(int images) const;
  void run_chunk(const Stage& stage, const Chunk& chunk, float* shared) const;
  void run_portion(const Stage& stage, Lane& lane, Portion portion, float* shared) const;
  void run_lanes(const Stage& stage, std::span<Lane> lanes, int images, float* shared) const;

  std::vector<Stage> stages_{1};
  std::vector<Storage> values_;
  int steps_ = 0;
  Placement placement_;
};

}  // namespace cosen::cpu
