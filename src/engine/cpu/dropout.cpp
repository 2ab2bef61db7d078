#include "core/random.h"
#include "engine/cpu/kernel.h"

namespace cosen::cpu {
namespace {

/// SplitMix64's output for a counter. A mask made this way needs no storing, and does not depend
/// on how the batch is split.
std::uint64_t scramble(std::uint64_t x) {
  x *= 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
  return x ^ (x >> 31U);
}

class DropoutKernel final : public Kernel {
 public:
  DropoutKernel(const Dropout& dropout, const Site& site, const std::uint64_t& key)
      : rate_(dropout.rate),
        size_(site.input.size()),
        salt_(random_stream(0, site.parameters.layer)()),
        key_(key) {}

  void forward(const Chunk& chunk, const float* input, float* output) override {
    const auto threshold = static_cast<std::uint64_t>(rate_ * 0x1p64);
    const std::uint64_t start = scramble(key_ ^ salt_) + chunk.first * size_;
    const float gain = 1 / (1 - rate_);
    for (std::size_t i = 0; i < chunk.count * size_; ++i) {
      output[i] = input[i] * gain * static_cast<float>(scramble(start + i) >= threshold);
    }
  }

  void backward(const Chunk& chunk, const float* /*input*/, const float* output_gradient,
                float* input_gradient) override {
    if (input_gradient) forward(chunk, output_gradient, input_gradient);
  }

 private:
  float rate_;
  std::size_t size_;
  std::uint64_t salt_;
  const std::uint64_t& key_;
};

}  // namespace

std::unique_ptr<Kernel> make_dropout(const Dropout& dropout, const Site& site,
                                     const std::uint64_t& key) {
  return std::make_unique<DropoutKernel>(dropout, site, key);
}

}  // namespace cosen::cpu
