#pragma once

#include <memory>

#include "engine/cpu/chunk.h"
#include "engine/cpu/parameters.h"
#include "nn/network.h"

namespace cosen::cpu {

/// A layer that treats each image alone, without its bias and ReLU. Lanes call it side by side.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// How many images one lane needs at a time to run well, or 0 if any number will do. A kernel
  /// that names a number can also split a chunk among a team, for when images are too few.
  virtual int chunk_size() const { return 0; }

  virtual void forward(const Chunk& chunk, const float* input, float* output) = 0;

  /// Adds to the chunk's gradients of the weights, and writes `input_gradient` unless it is null.
  virtual void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                        float* input_gradient) = 0;
};

/// A layer's place in the network: all that a kernel needs besides the operation.
struct Site {
  Shape input;
  Shape output;
  int lanes = 1;
  LayerParameters parameters;
};

/// Enough to pay for reading a convolution's weights and adding up their gradient.
inline int images_in_a_chunk(Shape output) {
  constexpr std::size_t pixels = 512;
  return static_cast<int>(divide_up(pixels, output.pixels()));
}

/// Whether `make_winograd` can run this convolution, and faster than `make_convolution`.
bool winograd_wins(const Convolution& convolution, Shape input);
/// Whether `make_patch_product` is faster than `make_convolution`.
bool patch_product_wins(const Convolution& convolution, const Site& site);

std::unique_ptr<Kernel> make_winograd(const Site& site);
std::unique_ptr<Kernel> make_patch_product(const Convolution& convolution, const Site& site);
std::unique_ptr<Kernel> make_convolution(const Convolution& convolution, const Site& site);
std::unique_ptr<Kernel> make_dense(const Site& site);
std::unique_ptr<Kernel> make_max_pool(const MaxPool& pool, const Site& site);
std::unique_ptr<Kernel> make_average_pool(const Site& site);

/// What is dropped depends on `key`, which must outlive the kernel and change with each step.
std::unique_ptr<Kernel> make_dropout(const Dropout& dropout, const Site& site,
                                     const std::uint64_t& key);

}  // namespace cosen::cpu
