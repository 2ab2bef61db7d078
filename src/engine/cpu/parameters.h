/// A network's weights in the layouts that its kernels like best, and their optimiser.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "engine/cpu/buffer.h"
#include "engine/cpu/onednn.h"
#include "engine/optimiser.h"
#include "nn/weights.h"

namespace cosen::cpu {

struct Parameter {
  std::string name;
  Dimensions dimensions;
  /// PyTorch's layout, and the kernel's.
  Layout plain;
  Layout layout;
  Buffer values;
  /// One for each portion of a batch, or none if it is not learned. Those never used are empty.
  std::vector<Buffer> gradients;
  /// The optimiser's running means of the gradient and of its square.
  Buffer first_moment;
  Buffer second_moment;
  bool in_head = false;
  Optimiser::Kind optimiser{};
  /// The values again, for passes that want another layout.
  std::deque<std::pair<Layout, Buffer>> copies;
  std::mutex copies_lock;

  bool learned() const { return !gradients.empty(); }
  float* gradient(int portion);

  /// The values in a layout, kept up to date at the same address. Lanes may ask side by side.
  const float* values_in(const Layout& wanted);
};

/// How one layer's kernels get their parameters.
struct LayerParameters {
  std::deque<Parameter>& all;
  const Weights& given;
  std::string layer;
  /// How many gradients a parameter may need, or 0 if the layer does not learn.
  int portions = 0;
  bool in_head = false;
  Optimiser::Kind optimiser{};

  /// The layer's weight, seen as having `dimensions` and stored in `layout`.
  Parameter& weight(const Dimensions& dimensions, const Layout& layout) const;
  /// A tensor with a number for each channel. Running statistics are not `learned`.
  Parameter& vector(const std::string& part, bool learned = true) const;
};

Weights export_values(const std::deque<Parameter>& parameters);
Weights export_gradients(const std::deque<Parameter>& parameters);

/// The values with the optimiser's moments.
Weights export_state(const std::deque<Parameter>& parameters);
void import_state(const Weights& state, std::deque<Parameter>& parameters);

/// Moves the other portions' gradients into the first one's.
void gather_gradients(Parameter& parameter);

/// Takes the optimiser's step number `step`, counted from 1, and clears the gradients.
void optimise(std::deque<Parameter>& parameters, const Optimiser& optimiser, float learning_rate,
              std::int64_t step);

}  // namespace cosen::cpu
