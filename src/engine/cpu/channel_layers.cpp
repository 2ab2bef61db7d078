#include "engine/cpu/channel_layers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/cpu/portions.h"

namespace cosen::cpu {

ChannelSums::ChannelSums(int channels, int portions)
    : channels_(channels),
      stride_(2 * channels + line_floats),  // the gap keeps portions off each other's lines
      sums_(portions * stride_) {}

void ChannelSums::add(const Chunk& chunk, Shape shape, Centred a, Centred b) {
  double* sums = &sums_[chunk.portion * stride_];
  sum_channels(a, b, extent_of(shape, chunk.count), sums, sums + channels_);
}

ChannelSums::Totals ChannelSums::take(int channel) {
  Totals totals;
  for (std::size_t at = channel; at < sums_.size(); at += stride_) {
    totals.sum += std::exchange(sums_[at], 0);
    totals.product += std::exchange(sums_[at + channels_], 0);
  }
  return totals;
}

BatchNormKernel::BatchNormKernel(const Site& site, bool relu, std::optional<MaxPool> pool,
                                 const double& batches_seen)
    : input_(site.input),
      output_(site.output),
      relu_(relu),
      batches_seen_(batches_seen),
      weight_(site.parameters.vector("weight")),
      bias_(site.parameters.vector("bias")),
      running_mean_(site.parameters.vector("running_mean", false).values.data()),
      running_variance_(site.parameters.vector("running_var", false).values.data()),
      sums_(input_.channels, most_portions(site.lanes)),
      zeros_(input_.channels),
      ones_(input_.channels, 1) {
  if (pool) pooling_ = {*pool, input_, output_, weight_.values.data()};
  mean_ = inverse_deviation_ = scale_ = shift_ = slope_ = offset_ = zeros_;
  use_running_statistics();
}

void BatchNormKernel::pool(const Chunk& chunk, const float* input, float* pooled) const {
  max_pool(pooling_.value(), chunk.count, input, pooled);
}

void BatchNormKernel::normalise_by(int channel, double mean, double variance) {
  mean_[channel] = static_cast<float>(mean);
  inverse_deviation_[channel] = static_cast<float>(1 / std::sqrt(variance + BatchNorm::epsilon));
  scale_[channel] = weight_.values.data()[channel] * inverse_deviation_[channel];
  shift_[channel] = bias_.values.data()[channel] - mean_[channel] * scale_[channel];
}

void BatchNormKernel::use_running_statistics() {
  for (int c = 0; c < input_.channels; ++c) normalise_by(c, running_mean_[c], running_variance_[c]);
}

void BatchNormKernel::measure(const Chunk& chunk, const float* input) {
  // Sums about a value near the mean lose no digits when the variance is taken from them.
  const Centred centred{input, running_mean_};
  sums_.add(chunk, input_, centred, centred);
}

void BatchNormKernel::conclude(int images) {
  const auto count = static_cast<double>(input_.pixels() * images);
  const double momentum = std::max<double>(BatchNorm::momentum, 1 / (batches_seen_ + 1));
  for (int c = 0; c < input_.channels; ++c) {
    const auto [sum, squares] = sums_.take(c);
    const double drift = sum / count;
    const double variance = std::max(squares / count - drift * drift, 0.0);
    normalise_by(c, running_mean_[c] + drift, variance);
    const double unbiased = variance * count / std::max(count - 1, 1.0);
    running_mean_[c] += momentum * drift;
    running_variance_[c] += momentum * (unbiased - running_variance_[c]);
  }
}

void BatchNormKernel::apply(const Chunk& chunk, const float* input, const float* shortcut,
                            float* output) const {
  map_channels({scale_.data(), shift_.data(), ones_.data(), relu_}, input, shortcut,
               extent_of(output_, chunk.count), output);
}

void BatchNormKernel::measure_gradient(const Chunk& chunk, const float* input,
                                       const float* output_gradient) {
  sums_.add(chunk, output_, {output_gradient, zeros_.data()}, {input, mean_.data()});
}

void BatchNormKernel::conclude_gradient(int images) {
  const auto count = static_cast<double>(input_.pixels() * images);
  for (int c = 0; c < input_.channels; ++c) {
    const auto [bias_gradient, product] = sums_.take(c);
    const double weight_gradient = product * inverse_deviation_[c];
    bias_.gradient(0)[c] += bias_gradient;
    weight_.gradient(0)[c] += weight_gradient;
    slope_[c] = -scale_[c] * inverse_deviation_[c] * weight_gradient / count;
    offset_[c] = -scale_[c] * bias_gradient / count - slope_[c] * mean_[c];
  }
}

void BatchNormKernel::apply_gradient(const Chunk& chunk, const float* input,
                                     const float* output_gradient, float* input_gradient) const {
  if (pooling_) {
    max_pool_backward(*pooling_, chunk.count, input, output_gradient, input_gradient);
    output_gradient = input_gradient;
  }
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the gradient is what is mapped here
  map_channels({scale_.data(), offset_.data(), slope_.data()}, output_gradient, input,
               extent_of(input_, chunk.count), input_gradient);
}

BiasKernel::BiasKernel(const Site& site, bool bias, bool relu)
    : shape_(site.output),
      relu_(relu),
      bias_(bias ? &site.parameters.vector("bias") : nullptr),
      zeros_(shape_.channels),
      ones_(shape_.channels, 1) {}

void BiasKernel::apply(const Chunk& chunk, float* output) const {
  map_channels({ones_.data(), bias_ ? bias_->values.data() : zeros_.data(), nullptr, relu_}, output,
               nullptr, extent_of(shape_, chunk.count), output);
}

void BiasKernel::add_gradient(const Chunk& chunk, const float* output_gradient) const {
  for (std::size_t pixel = 0; pixel < chunk.count * shape_.pixels(); ++pixel) {
    add_scaled(output_gradient + pixel * shape_.channels, 1, shape_.channels,
               bias_->gradient(chunk.portion));
  }
}

}  // namespace cosen::cpu
