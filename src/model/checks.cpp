#include "model/checks.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "core/fail.h"
#include "core/limits.h"

namespace cosen {
namespace {

/// VGG pools to 7 cells a side. No tensor bounds this size, as one does the number of channels.
constexpr int largest_pooled_side = 64;

bool within(int value, int least, int most) { return least <= value && value <= most; }

void check_values(const std::string& name, std::span<const float> values) {
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    fail("\"{}\" holds a value that is not finite", name);
  }
  if (name.ends_with(".running_var") && std::ranges::min(values) < 0) {
    fail("\"{}\" holds a negative variance", name);
  }
}

/// A large size costs a file nothing to claim, and prediction much memory.
void check_image_size(Shape shape) {
  if (shape.height < 1 || shape.width < 1 ||
      shape.pixels() > limits::network_side * limits::network_side) {
    fail("it is for images of {0} x {1} pixels, and the limit is {2} x {2}", shape.width,
         shape.height, limits::network_side);
  }
}

void check_pooling(const Network& network) {
  for (const Layer& layer : network.layers) {
    const auto* pool = std::get_if<AveragePool>(&layer.operation);
    if (pool && pool->side > largest_pooled_side) {
      fail("\"{}\" pools to {} cells a side, and the limit is {}", layer.name, pool->side,
           largest_pooled_side);
    }
  }
}

void check_preprocessing(const Preprocessing& preprocessing, Shape network_input) {
  const auto& [shape, crop, window, vector_length] = preprocessing;
  if (vector_length != 0) {
    if (network_input == Shape{1, 1, vector_length}) return;
    fail("the network cannot take vectors of {} features", vector_length);
  }
  check_image_size(shape);
  check_image_size(network_input);
  if ((shape.channels != 1 && shape.channels != 3) ||
      (network_input.channels != 3 && network_input.channels != shape.channels)) {
    fail("the network cannot take images with {} channels", shape.channels);
  }
  constexpr int most = std::numeric_limits<int>::max();
  if (crop && (crop->left < 0 || crop->top < 0 || !within(crop->width, 1, most - crop->left) ||
               !within(crop->height, 1, most - crop->top))) {
    fail("the crop is no region of a picture");
  }
  if (window && (!std::isfinite(window->high - window->low) || window->high < window->low)) {
    fail("the intensity window is no range of values");
  }
}

void check_classes(const Classifier& classifier, int classes) {
  if (std::cmp_greater(classes, limits::classes)) {
    fail("it has {} classes, and the limit is {}", classes, limits::classes);
  }
  if (std::ssize(classifier.decider.goal.floors) > classes) fail("it has more floors than classes");
  const auto expect = [&](std::string_view what, auto count) {
    if (std::cmp_not_equal(count, classes)) {
      fail("the network has {} outputs, but there are {} {}", classes, count, what);
    }
  };
  const std::vector<std::string>& names = classifier.class_names;
  expect("class names", names.size());
  expect("different class names", std::set(names.begin(), names.end()).size());
  expect("training counts", classifier.training_counts.size());
  expect("classes in the goal", classifier.decider.goal.classes());
  if (classifier.costs.rows() != 0 || classifier.costs.cols() != 0) {
    expect("rows of costs", classifier.costs.rows());
    expect("columns of costs", classifier.costs.cols());
  }
}

}  // namespace

void check_weights(const Weights& weights, const std::map<std::string, Dimensions>& needed) {
  for (const auto& [name, dimensions] : needed) {
    const auto found = weights.find(name);
    if (found == weights.end()) fail("\"{}\" is missing", name);
    const Tensor& tensor = found->second;
    if (tensor.dimensions != dimensions) {
      fail("\"{}\" has the dimensions {}, not {}", name, tensor.dimensions, dimensions);
    }
    check_values(name, tensor.values);
  }
  for (const auto& [name, tensor] : weights) {
    if (!needed.contains(name)) fail("\"{}\" belongs to no layer", name);
  }
}

void check_classifier(const Classifier& classifier) {
  const Network& network = classifier.network;
  check_weights(classifier.weights, weight_dimensions(network));
  check_values("mean", network.mean);
  const auto* last = std::get_if<Dense>(&network.layers.back().operation);
  if (!last) fail("the last layer is not dense");
  check_pooling(network);
  check_preprocessing(classifier.preprocessing, network.input);
  check_classes(classifier, last->outputs);
  if (std::ranges::min(classifier.training_counts) < 0) fail("a training count is negative");
  if (!classifier.costs.allFinite()) fail("a cost is not finite");
  classifier.decider.validate("the decision rule");
}

}  // namespace cosen
