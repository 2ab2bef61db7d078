#include "nn/weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/random.h"

namespace cosen {
namespace {

/// A residual branch starts this faint, so that a deep network starts out as a shallow one.
constexpr float residual_scale = 0.2F;

/// He's gain, which keeps the signal's size through a layer that no batch norm follows.
constexpr float relu_gain = 6;

std::int64_t product(const Dimensions& dimensions) {
  return std::reduce(dimensions.begin(), dimensions.end(), std::int64_t{1}, std::multiplies());
}

/// Uniform within sqrt(gain / inputs).
void randomise(Tensor& weight, float gain, Random random) {
  const std::int64_t inputs = product(weight.dimensions) / weight.dimensions[0];
  const float bound = std::sqrt(gain / static_cast<float>(inputs));
  std::uniform_real_distribution<float> uniform(-bound, bound);
  std::ranges::generate(weight.values, [&] { return uniform(random); });
}

}  // namespace

std::map<std::string, Dimensions> weight_dimensions(const Network& network) {
  const Shapes shapes(network);
  std::map<std::string, Dimensions> tensors;
  for (const Layer& layer : network.layers) {
    const Shape input = shapes[layer.input];
    const auto add = [&](const char* part, const Dimensions& dimensions) {
      tensors[layer.name + '.' + part] = dimensions;
    };
    std::visit(Match{
                   [&](const Convolution& c) {
                     add("weight", {c.channels, input.channels, c.kernel, c.kernel});
                     if (c.bias) add("bias", {c.channels});
                   },
                   [&](const BatchNorm&) {
                     for (const char* part : {"weight", "bias", "running_mean", "running_var"}) {
                       add(part, {input.channels});
                     }
                   },
                   [&](const Dense& dense) {
                     add("weight", {dense.outputs, static_cast<std::int64_t>(input.size())});
                     add("bias", {dense.outputs});
                   },
                   [](const auto&) {},
               },
               layer.operation);
  }
  return tensors;
}

Weights zero_weights(const Network& network) {
  Weights weights;
  for (const auto& [name, dimensions] : weight_dimensions(network)) {
    weights[name] = {dimensions, std::vector<float>(product(dimensions))};
  }
  return weights;
}

Weights initial_weights(const Network& network, std::uint64_t seed) {
  Weights weights = zero_weights(network);
  for (const Layer& layer : network.layers) {
    const auto weight = weights.find(layer.name + ".weight");
    if (weight == weights.end()) continue;
    if (const auto* norm = std::get_if<BatchNorm>(&layer.operation)) {
      std::ranges::fill(weight->second.values, norm->shortcut ? residual_scale : 1);
      std::ranges::fill(weights[layer.name + ".running_var"].values, 1);
    } else {
      randomise(weight->second, layer.relu ? relu_gain : 1, random_stream(seed, weight->first));
    }
  }
  return weights;
}

}  // namespace cosen
