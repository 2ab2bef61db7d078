/// Runs a network: the one interface between training and the hardware.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/matrix.h"
#include "data/batch.h"
#include "engine/optimiser.h"
#include "nn/weights.h"

namespace cosen {

/// Samples that enter the network as they are: each points at `Network::input.size()` floats.
using FeatureBatch = std::vector<const float*>;
using Batch = std::variant<ImageBatch, FeatureBatch>;

/// The processes that train one network together, each on its part of every batch. All of them get
/// the same calls in the same order, on the thread that calls the engine.
class Peers {
 public:
  virtual ~Peers() = default;

  virtual int count() const = 0;
  /// Starts replacing each number by its sum over all peers.
  virtual void start_sum(std::span<float> values) = 0;
  virtual void finish_sums() = 0;
};

struct Learning {
  Optimiser optimiser;
  /// The layers ahead of this one keep their weights and their running statistics.
  int first_layer = 0;
  /// Decides what dropout drops.
  std::uint64_t seed = 0;
  /// Whether the running statistics are mere placeholders, for the first batches to replace.
  bool fresh_statistics = false;
  /// With these, gradients are summed while the backward pass runs, and running statistics
  /// averaged.
  Peers* peers = nullptr;
};

/// All that training has changed in an engine.
struct Snapshot {
  /// The weights, and the optimiser's "<weight>.first_moment" and ".second_moment".
  Weights tensors;
  std::int64_t steps = 0;
};

struct Inference {
  Rows outputs;
  /// The last layer's input.
  Rows features;
};

/// Results depend on the constructor's arguments, the thread count at that time and the batches,
/// and on nothing else. One engine serves one caller at a time.
class Engine {
 public:
  /// Without `learning`, the engine can only infer.
  Engine(const Network& network, const Weights& weights, std::optional<Learning> learning = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Runs the network as it will be used: with running statistics and no dropout.
  Inference infer(const Batch& batch);

  /// A training step is these three calls in a row. It is split at the outputs so that the engine
  /// need know no loss.
  const Rows& forward(const Batch& batch);
  void backward(const Rows& output_gradient);
  void update(float learning_rate);

  /// Like `snapshot`, this is for between steps: it may drop what `forward` has kept.
  Weights weights() const;
  /// What `backward` has found since the last `update`, for each learned tensor.
  Weights gradients() const;

  Snapshot snapshot() const;
  /// Training goes on exactly as it did after the snapshot. Fails if that is of another network.
  void restore(const Snapshot& snapshot);

  /// The memory that training on batches of this size takes, with `infer` called on `inferred`
  /// images between steps. Asking allocates none of it.
  std::size_t training_bytes(int batch_size, int inferred) const;
  /// What `infer` takes for the maps between the layers.
  std::size_t inference_bytes(int batch_size) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether Muon turns this layer's weights. It leaves the others to SGD.
bool muon_serves(const Layer& layer);

}  // namespace cosen
