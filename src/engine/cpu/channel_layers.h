/// The layers that scale and shift each channel: batch norm, and a bias. Either may end in a ReLU.
#pragma once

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

  ChannelSums(Shape shape, int lanes);

  /// Gathers the sums of `a` and of `a * b`.
  void add(const Chunk& chunk, Centred a, Centred b);
  /// A channel's totals over all lanes. They start again from zero.
  Totals take(int channel);

 private:
  Shape shape_;
  std::size_t lane_stride_;
  std::vector<double> sums_;
};

/// In training, each direction has three phases: measure every chunk, conclude, then apply.
class BatchNormKernel {
 public:
  /// `batches_seen` stand behind the running statistics. The number must outlive the kernel.
  BatchNormKernel(const Site& site, bool relu, const double& batches_seen);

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

  Shape shape_;
  bool relu_;
  const double& batches_seen_;
  Parameter& weight_;
  Parameter& bias_;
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
