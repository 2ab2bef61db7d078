/// A network as data: a fixed list of layers, with no weights and no code to run them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/types.h"

namespace cosen {

/// A square convolution, padded by `kernel / 2` zeros on every side.
struct Convolution {
  int channels = 0;
  int kernel = 3;
  int stride = 1;
  bool bias = false;
  bool operator==(const Convolution&) const = default;
};

/// Batch normalisation with a learned scale and shift.
struct BatchNorm {
  static constexpr float epsilon = 1e-5F;
  /// How far each step moves the running statistics.
  static constexpr float momentum = 0.1F;
  /// The layer whose output is added to this one's, ahead of the ReLU: a residual connection.
  std::optional<int> shortcut;
  bool operator==(const BatchNorm&) const = default;
};

struct MaxPool {
  int kernel = 2;
  int stride = 2;
  int padding = 0;
  bool operator==(const MaxPool&) const = default;
};

/// Averages down (or repeats up) to `side` by `side` cells, like PyTorch's adaptive pooling.
struct AveragePool {
  int side = 1;
  bool operator==(const AveragePool&) const = default;
};

/// A fully connected layer with a bias, over all of its input.
struct Dense {
  int outputs = 0;
  bool operator==(const Dense&) const = default;
};

struct Dropout {
  float rate = 0;
  bool operator==(const Dropout&) const = default;
};

using Operation = std::variant<Convolution, BatchNorm, MaxPool, AveragePool, Dense, Dropout>;

/// Joins lambdas into one visitor for `std::visit`.
template <typename... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};

struct Layer {
  /// The prefix of its weights' names, such as "layer1.0.conv1". Pretrained networks use timm's.
  std::string name;
  Operation operation;
  /// The earlier layer that feeds it, or `Network::source`.
  int input = 0;
  /// Whether a ReLU follows. Only convolution, batch norm and dense layers may have one.
  bool relu = false;
  bool operator==(const Layer&) const = default;
};

struct Network {
  /// Stands for the network's own input where a layer's index is expected.
  static constexpr int source = -1;

  std::string name;
  /// Grey images are repeated where this has three channels, and images of another size are scaled.
  Shape input;
  /// Each channel's values, from 0 to 1, enter as `(value - mean) / deviation`.
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};
  /// In running order. A classifier's last is dense and gives one output per class.
  std::vector<Layer> layers;

  int last() const { return static_cast<int>(layers.size()) - 1; }
  bool operator==(const Network&) const = default;
};

/// The shapes of a network's input and of each layer's output.
class Shapes {
 public:
  /// Fails, naming the layer, unless the layers fit together and have sizes that can be run. A
  /// network from a file is safe to use once this has passed.
  explicit Shapes(const Network& network);

  /// The output of a layer, or the input for `Network::source`.
  Shape operator[](int layer) const { return shapes_[layer + 1]; }

 private:
  std::vector<Shape> shapes_;
};

/// The number of values that the last layer takes in.
std::size_t feature_count(const Network& network);

/// The multiplications that one image takes on its way through the network.
double multiplications(const Network& network);

}  // namespace cosen
