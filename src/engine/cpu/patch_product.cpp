/// Strided 3x3 convolutions as matrix products over patches that are copied out.
///
/// With many channels the copy costs little, and the products run nearer the processor's peak than
/// oneDNN's backward passes do. All three passes also share one layout of the weights.
#include <algorithm>

#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

class PatchProduct final : public Kernel {
 public:
  PatchProduct(const Convolution& convolution, const Site& site)
      : side_(convolution.kernel),
        stride_(convolution.stride),
        input_(site.input),
        output_(site.output),
        patch_size_(side_ * side_ * input_.channels) {
    const Dimensions dimensions{output_.channels, input_.channels, side_, side_};
    weight_ = &site.parameters.weight(dimensions, make_layout(dimensions, Order::ohwi));
  }

  int chunk_size() const override { return images_in_a_chunk(output_); }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    multiply('N', 'T', rows(chunk), output_.channels, patch_size_, copy_patches(chunk, input),
             weight_->values.data(), 0, output);
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    float* patches = copy_patches(chunk, input);
    multiply('T', 'N', output_.channels, patch_size_, rows(chunk), output_gradient, patches, 1,
             weight_->gradient(chunk.portion));
    if (!input_gradient) return;
    multiply('N', 'N', rows(chunk), patch_size_, output_.channels, output_gradient,
             weight_->values.data(), 0, patches);
    // Patches overlap, so a team can share this only by images.
    parallel_for(chunk.count, [&](std::size_t image) {
      std::fill_n(input_gradient + image * input_.size(), input_.size(), 0);
      for_cells(image, output_.pixels(), [&](std::size_t cell, std::optional<std::size_t> pixel) {
        if (pixel) add_scaled(patches + cell, 1, input_.channels, input_gradient + *pixel);
      });
    });
  }

 private:
  /// One for each output pixel.
  dnnl_dim_t rows(const Chunk& chunk) const {
    return static_cast<dnnl_dim_t>(chunk.count * output_.pixels());
  }

  float* copy_patches(const Chunk& chunk, const float* input) const {
    float* patches = chunk.lane().scratch.at_least(rows(chunk) * patch_size_);
    const auto copy = [&](std::size_t cell, std::optional<std::size_t> pixel) {
      if (pixel) {
        std::copy_n(input + *pixel, input_.channels, patches + cell);
      } else {
        std::fill_n(patches + cell, input_.channels, 0);
      }
    };
    parallel_for(rows(chunk) / output_.width,
                 [&](std::size_t line) { for_cells(line, output_.width, copy); });
    return patches;
  }

  /// Calls `visit` with the offsets of cells and of the pixels under them, if any. The patches are
  /// taken in runs of `length`, of which this visits one.
  template <typename Visit>
  void for_cells(std::size_t run, std::size_t length, const Visit& visit) const {
    const auto first = static_cast<dnnl_dim_t>(run * length);
    const auto end = static_cast<dnnl_dim_t>(first + length);
    std::size_t cell = first * patch_size_;
    for (dnnl_dim_t row = first; row < end; ++row) {
      const std::size_t image = row / output_.pixels() * input_.size();
      const auto top = row / output_.width % output_.height * stride_ - side_ / 2;
      const auto left = row % output_.width * stride_ - side_ / 2;
      for (auto y = top; y < top + side_; ++y) {
        for (auto x = left; x < left + side_; ++x, cell += input_.channels) {
          const bool inside = y >= 0 && y < input_.height && x >= 0 && x < input_.width;
          const std::size_t pixel = image + (y * input_.width + x) * input_.channels;
          visit(cell, inside ? std::optional(pixel) : std::nullopt);
        }
      }
    }
  }

  int side_;
  int stride_;
  Shape input_;
  Shape output_;
  int patch_size_;
  Parameter* weight_ = nullptr;
};

}  // namespace

bool patch_product_wins(const Convolution& convolution, const Site& site) {
  constexpr int many_channels = 64;
  // The gain lies in the backward passes. A product rearranges the weights at every call, which
  // makes it the slower for a forward pass over few images.
  const bool learns = site.parameters.portions > 0;
  return learns && convolution.kernel == 3 && convolution.stride > 1 &&
         site.input.channels >= many_channels;
}

std::unique_ptr<Kernel> make_patch_product(const Convolution& convolution, const Site& site) {
  return std::make_unique<PatchProduct>(convolution, site);
}

}  // namespace cosen::cpu
