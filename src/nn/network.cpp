#include "nn/network.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.h"

namespace cosen {
namespace {

/// Far above any real network, and low enough that no product of sizes overflows.
constexpr int most_layers = 2000;
constexpr int largest_kernel = 31;
constexpr double most_values_in_a_map = 1U << 28U;

bool within(int value, int low, int high) { return low <= value && value <= high; }

bool can_be_run(Shape shape) {
  return shape.height > 0 && shape.width > 0 && shape.channels > 0 &&
         1.0 * shape.height * shape.width * shape.channels <= most_values_in_a_map;
}

/// What a sliding window leaves of `input`: an empty shape if it does not fit.
Shape slide(Shape input, int kernel, int stride, int padding, int channels) {
  if (!within(kernel, 1, largest_kernel) || !within(stride, 1, largest_kernel) ||
      !within(padding, 0, kernel / 2) ||
      std::min(input.height, input.width) + 2 * padding < kernel) {
    return {};
  }
  const auto positions = [&](int side) { return (side + 2 * padding - kernel) / stride + 1; };
  return {positions(input.height), positions(input.width), channels};
}

Shape output_shape(const Operation& operation, Shape input) {
  return std::visit(
      Match{
          [&](const Convolution& c) {
            return slide(input, c.kernel, c.stride, c.kernel / 2, c.channels);
          },
          [&](const BatchNorm&) { return input; },
          [&](const MaxPool& p) {
            return slide(input, p.kernel, p.stride, p.padding, input.channels);
          },
          [&](const AveragePool& p) { return Shape{p.side, p.side, input.channels}; },
          [&](const Dense& dense) { return Shape{1, 1, dense.outputs}; },
          [&](const Dropout& d) { return d.rate >= 0 && d.rate < 1 ? input : Shape{}; },
      },
      operation);
}

bool may_have_relu(const Operation& operation) {
  return std::holds_alternative<Convolution>(operation) ||
         std::holds_alternative<BatchNorm>(operation) || std::holds_alternative<Dense>(operation);
}

void check_input(const Network& network) {
  if (!can_be_run(network.input)) {
    fail("{} cannot take images of {} x {} pixels.", network.name, network.input.width,
         network.input.height);
  }
  if (!within(network.last(), 0, most_layers)) {
    fail("{} has {} layers. It needs 1 to {}.", network.name, network.layers.size(), most_layers);
  }
  if (!std::ranges::all_of(network.deviation, [](float d) { return std::isnormal(d); })) {
    fail("{} divides its input by zero.", network.name);
  }
}

}  // namespace

Shapes::Shapes(const Network& network) : shapes_{network.input} {
  check_input(network);
  std::set<std::string_view> names;
  for (int index = 0; index <= network.last(); ++index) {
    const Layer& layer = network.layers[index];
    const auto require = [&](bool holds, std::string_view otherwise) {
      if (!holds) fail("{}, layer \"{}\": {}.", network.name, layer.name, otherwise);
    };
    const auto earlier = [&](int other) { return within(other, Network::source, index - 1); };
    require(names.insert(layer.name).second, "another layer has the same name");
    require(earlier(layer.input), "its input is not an earlier layer");
    require(!layer.relu || may_have_relu(layer.operation), "it cannot have a ReLU");

    const Shape output = output_shape(layer.operation, (*this)[layer.input]);
    require(can_be_run(output), "its sizes do not fit its input; the images may be too small");
    if (const auto* norm = std::get_if<BatchNorm>(&layer.operation); norm && norm->shortcut) {
      require(earlier(*norm->shortcut) && (*this)[*norm->shortcut] == output,
              "its shortcut is not an earlier layer of the same shape");
    }
    shapes_.push_back(output);
  }
}

std::size_t feature_count(const Network& network) {
  return Shapes(network)[network.layers.back().input].size();
}

double multiplications(const Network& network) {
  const Shapes shapes(network);
  double total = 0;
  for (int index = 0; index <= network.last(); ++index) {
    const Layer& layer = network.layers[index];
    const Shape input = shapes[layer.input];
    const auto outputs = static_cast<double>(shapes[index].size());
    if (const auto* convolution = std::get_if<Convolution>(&layer.operation)) {
      total += outputs * input.channels * convolution->kernel * convolution->kernel;
    } else if (std::holds_alternative<Dense>(layer.operation)) {
      total += outputs * static_cast<double>(input.size());
    }
  }
  return total;
}

}  // namespace cosen
