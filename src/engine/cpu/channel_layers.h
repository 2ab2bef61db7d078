/// The layers that scale and shift each channel: batch norm, and a bias. Either may end in a ReLU.
#pragma once

#include <optional>
#include <vector>

#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {

/// Sums for each channel over a whole batch, which lanes gather side by side.
class ChannelSums {
 public:
  struct Totals {
    double sum = 0;
    double product = 0;
  };

  ChannelSums(int channels, int portions);

  /// Gathers the sums of `a` and of `a * b`.
  void add(const Chunk& chunk, Shape shape, Centred a, Centred b);
  /// A channel's totals over all portions. They start again from zero.
  Totals take(int channel);

 private:
  int channels_;
  std::size_t stride_;
  std::vector<double> sums_;
};

/// In training, each direction has three phases: measure every chunk, conclude, then apply.
///
/// It can take over the max pooling that follows it. Normalising keeps or reverses the order of a
/// channel's values, so the pooling can come first, and `apply` and `measure_gradient` then take
/// the pooled input. That spares most trips of a network's largest map through main memory.
class BatchNormKernel {
 public:
  /// `batches_seen` stand behind the running statistics. The number must outlive the kernel.
  /// With `pool`, the site's output is the pooled one.
  BatchNormKernel(const Site& site, bool relu, std::optional<MaxPool> pool,
                  const double& batches_seen);

  bool pools() const { return pooling_.has_value(); }
  void pool(const Chunk& chunk, const float* input, float* pooled) const;

  /// Makes `apply` use the running statistics, until the next `conclude`.
  void use_running_statistics();

  void measure(const Chunk& chunk, const float* input);
  void conclude(int images);
  /// `shortcut` may be null.
  void apply(const Chunk& chunk, const float* input, const float* shortcut, float* output) const;

  void measure_gradient(const Chunk& chunk, const float* input, const float* output_gradient);
  void conclude_gradient(int images);
  void apply_gradient(const Chunk& chunk, const float* input, const float* output_gradient,
                      float* input_gradient) const;

 private:
  void normalise_by(int channel, double mean, double variance);

  Shape input_;
  Shape output_;
  bool relu_;
  const double& batches_seen_;
  Parameter& weight_;
  Parameter& bias_;
  std::optional<Pooling> pooling_;
  float* running_mean_;
  float* running_variance_;
  ChannelSums sums_;
  std::vector<float> zeros_, ones_;
  std::vector<float> mean_, inverse_deviation_;
  /// `output = scale * input + shift`
  std::vector<float> scale_, shift_;
  /// `input gradient = scale * output gradient + slope * input + offset`
  std::vector<float> slope_, offset_;
};

/// What follows a convolution or dense layer, in place: its bias if it has one, and its ReLU.
class BiasKernel {
 public:
  BiasKernel(const Site& site, bool bias, bool relu);

  bool has_bias() const { return bias_ != nullptr; }
  void apply(const Chunk& chunk, float* output) const;
  void add_gradient(const Chunk& chunk, const float* output_gradient) const;

 private:
  Shape shape_;
  bool relu_;
  Parameter* bias_;
  std::vector<float> zeros_, ones_;
};

}  // namespace cosen::cpu
