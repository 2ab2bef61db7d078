#include <algorithm>

#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

class MaxPoolKernel final : public Kernel {
 public:
  MaxPoolKernel(const MaxPool& pool, const Site& site) : pooling_{pool, site.input, site.output} {}

  void forward(const Chunk& chunk, const float* input, float* output) override {
    max_pool(pooling_, chunk.count, input, output);
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    if (!input_gradient) return;
    max_pool_backward(pooling_, chunk.count, input, output_gradient, input_gradient);
  }

 private:
  Pooling pooling_;
};

class AveragePoolKernel final : public Kernel {
 public:
  explicit AveragePoolKernel(const Site& site) : in_(site.input), out_(site.output) {}

  void forward(const Chunk& chunk, const float* input, float* output) override {
    std::fill_n(output, chunk.count * out_.size(), 0);
    for_links(chunk, [&](std::size_t pixel, std::size_t cell, float share) {
      add_scaled(input + pixel, share, in_.channels, output + cell);
    });
  }

  void backward(const Chunk& chunk, const float* /*input*/, const float* output_gradient,
                float* input_gradient) override {
    if (!input_gradient) return;
    std::fill_n(input_gradient, chunk.count * in_.size(), 0);
    for_links(chunk, [&](std::size_t pixel, std::size_t cell, float share) {
      add_scaled(output_gradient + cell, share, in_.channels, input_gradient + pixel);
    });
  }

 private:
  /// Calls `visit` with the offsets of each input pixel and a cell that it counts towards.
  template <typename Visit>
  void for_links(const Chunk& chunk, const Visit& visit) const {
    const auto covered = [](std::size_t cell, std::size_t cells, std::size_t pixels) {
      return std::pair(cell * pixels / cells, divide_up((cell + 1) * pixels, cells));
    };
    for (std::size_t cell = 0; cell < chunk.count * out_.pixels(); ++cell) {
      const std::size_t image = cell / out_.pixels();
      const auto [top, bottom] = covered(cell / out_.width % out_.height, out_.height, in_.height);
      const auto [left, right] = covered(cell % out_.width, out_.width, in_.width);
      const float share = 1 / static_cast<float>((bottom - top) * (right - left));
      for (std::size_t y = top; y < bottom; ++y) {
        for (std::size_t x = left; x < right; ++x) {
          visit(image * in_.size() + (y * in_.width + x) * in_.channels, cell * in_.channels,
                share);
        }
      }
    }
  }

  Shape in_;
  Shape out_;
};

}  // namespace

std::unique_ptr<Kernel> make_max_pool(const MaxPool& pool, const Site& site) {
  return std::make_unique<MaxPoolKernel>(pool, site);
}

std::unique_ptr<Kernel> make_average_pool(const Site& site) {
  return std::make_unique<AveragePoolKernel>(site);
}

}  // namespace cosen::cpu
