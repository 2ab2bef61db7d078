/// A network's numbers, named and laid out as PyTorch does, whichever engine runs them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "nn/network.h"

namespace cosen {

using Dimensions = std::vector<std::int64_t>;

struct Tensor {
  Dimensions dimensions;
  std::vector<float> values;
  bool operator==(const Tensor&) const = default;
};

/// Tensors by name: "<layer>.weight", ".bias", ".running_mean" and ".running_var".
using Weights = std::map<std::string, Tensor>;

/// The tensors that `network` needs. A convolution's weight is [outputs, inputs, height, width];
/// a dense layer's is [outputs, inputs], with its inputs in the order channel, row, column.
std::map<std::string, Dimensions> weight_dimensions(const Network& network);

/// Those tensors, filled with zeros.
Weights zero_weights(const Network& network);

/// Random weights to start training from.
Weights initial_weights(const Network& network, std::uint64_t seed);

}  // namespace cosen
