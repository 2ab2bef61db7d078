/// Turns a network's layers into the steps of a `Program`.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/cpu/channel_layers.h"
#include "engine/cpu/program.h"

namespace cosen::cpu {

/// What runs one layer: either `norm`, or `main` and then `bias`.
struct LayerKernels {
  std::optional<BatchNormKernel> norm;
  std::unique_ptr<Kernel> main;
  std::optional<BiasKernel> bias;
};

/// The pooling that follows a batch norm, if no other layer reads that norm. The norm then gives
/// the pooled output, which the pooling layer only passes on.
std::optional<MaxPool> pool_to_take_over(const Network& network, int layer);

/// For each layer, whether all lanes should work on it together, given a batch's size.
std::vector<bool> choose_team_layers(std::span<const LayerKernels> kernels, int lanes, int images);

class Planner {
 public:
  using Value = Program::Value;

  /// Layers from `first_learning` on run as in training. The kernels must outlive the program.
  Planner(const Network& network, std::span<LayerKernels> kernels, int first_learning,
          std::vector<bool> team_layers, Program& program);

  /// Adds the forward pass. `write_input` fills its one value with the network's input.
  void add_forward(Program::Work write_input);
  /// Adds the backward pass. `write_gradient` fills its one value with the outputs' gradient.
  void add_backward(Program::Work write_gradient);

  /// A layer's output, or the input for `Network::source`.
  Value output(int layer) const { return outputs_[layer + 1]; }

  /// For each layer, the stage at whose end its gradient is complete, or 0 if it gets none.
  const std::vector<std::size_t>& gradient_stages() const { return gradient_stages_; }

 private:
  bool learns(int layer) const { return layer >= first_learning_; }
  bool pools(int layer) const;
  std::size_t floats_of(int layer) const {
    return shapes_[pools(layer) ? layer + 1 : layer].size();
  }
  Value new_value(int layer) { return program_.add_value(floats_of(layer)); }
  std::optional<int> shortcut(int layer) const;

  /// Adds all that comes ahead of applying a batch norm, and returns what it is applied to.
  Value prepare_norm(int layer, Value input);
  void add_main_step(int layer, std::vector<Value> values, Program::Work work);
  /// `added` is what a batch norm's shortcut brings.
  Value add_layer(int layer, Value input, Value added);

  void add_layer_backward(int layer, Value gradient);
  void add_norm_backward(int layer, Value gradient);
  bool is_repeated(int layer) const;
  Value recall(int layer);
  void send_gradient(int layer, Value gradient);

  const Network& network_;
  Shapes shapes_;
  std::span<LayerKernels> kernels_;
  int first_learning_;
  std::vector<bool> team_layers_;
  Program& program_;
  std::vector<Value> outputs_;
  /// By layer, the pooled input of a batch norm that pools.
  std::vector<Value> pooled_;
  /// For the backward pass, by layer: the output if it has been computed again, and its gradient.
  std::vector<Value> recalled_;
  std::vector<Value> gradients_;
  std::vector<std::size_t> gradient_stages_;
};

}  // namespace cosen::cpu
