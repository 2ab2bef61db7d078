#include "engine/cpu/planner.h"

namespace cosen::cpu {

using Data = Program::Data;

namespace {

std::optional<int> shortcut_of(const Layer& layer) {
  const auto* norm = std::get_if<BatchNorm>(&layer.operation);
  return norm ? norm->shortcut : std::nullopt;
}

}  // namespace

std::optional<MaxPool> pool_to_take_over(const Network& network, int layer) {
  const auto* norm = std::get_if<BatchNorm>(&network.layers[layer].operation);
  // The last layer's input is handed out, as the features.
  if (!norm || norm->shortcut || layer + 1 >= network.last()) return {};
  const auto reads_it = [&](const Layer& other) {
    return other.input == layer || shortcut_of(other) == layer;
  };
  const Layer& next = network.layers[layer + 1];
  const auto* pool = std::get_if<MaxPool>(&next.operation);
  if (!pool || !reads_it(next) || std::ranges::count_if(network.layers, reads_it) > 1) return {};
  return *pool;
}

std::vector<bool> choose_team_layers(std::span<const LayerKernels> kernels, int lanes, int images) {
  // A team pays for meeting after each layer, which is worth it once a fifth of the lanes would
  // idle.
  const bool uneven = 4 * round_up(images, lanes) > 5 * images;
  std::vector<bool> team_layers;
  for (const LayerKernels& layer : kernels) {
    const int wanted = layer.main && lanes > 1 ? layer.main->chunk_size() : 0;
    team_layers.push_back(wanted > 0 && (uneven || 2 * images <= lanes * wanted));
  }
  return team_layers;
}

Planner::Planner(const Network& network, std::span<LayerKernels> kernels, int first_learning,
                 std::vector<bool> team_layers, Program& program)
    : network_(network),
      shapes_(network),
      kernels_(kernels),
      first_learning_(first_learning),
      team_layers_(std::move(team_layers)),
      program_(program),
      pooled_(kernels.size(), Program::none),
      recalled_(kernels.size(), Program::none),
      gradients_(kernels.size(), Program::none),
      gradient_stages_(kernels.size()) {}

std::optional<int> Planner::shortcut(int layer) const {
  return shortcut_of(network_.layers[layer]);
}

bool Planner::pools(int layer) const {
  return layer != Network::source && kernels_[layer].norm && kernels_[layer].norm->pools();
}

void Planner::add_forward(Program::Work write_input) {
  outputs_.push_back(new_value(Network::source));
  program_.add_step({outputs_.back()}, std::move(write_input));
  for (int layer = 0; layer <= network_.last(); ++layer) {
    Value input = output(network_.layers[layer].input);
    if (kernels_[layer].norm) input = prepare_norm(layer, input);
    const std::optional<int> other = shortcut(layer);
    outputs_.push_back(add_layer(layer, input, other ? output(*other) : Program::none));
  }
}

Planner::Value Planner::prepare_norm(int layer, Value input) {
  BatchNormKernel& norm = *kernels_[layer].norm;
  if (pools(layer)) {
    pooled_[layer] = new_value(layer);
    program_.add_step({input, pooled_[layer]},
                      [&](const Chunk& chunk, const Data& d) { norm.pool(chunk, d[0], d[1]); });
  }
  if (learns(layer)) {
    program_.add_step({input},
                      [&](const Chunk& chunk, const Data& d) { norm.measure(chunk, d[0]); });
    program_.add_barrier([&](int images) { norm.conclude(images); });
  }
  return pools(layer) ? pooled_[layer] : input;
}

void Planner::add_main_step(int layer, std::vector<Value> values, Program::Work work) {
  if (team_layers_[layer]) {
    program_.add_team_step(std::move(values), std::move(work));
  } else {
    program_.add_step(std::move(values), std::move(work), kernels_[layer].main->chunk_size());
  }
}

Planner::Value Planner::add_layer(int layer, Value input, Value added) {
  LayerKernels& kernels = kernels_[layer];
  const bool dropout = std::holds_alternative<Dropout>(network_.layers[layer].operation);
  if (pools(layer - 1) || (dropout && !learns(layer))) return input;
  const Value result = new_value(layer);
  if (kernels.norm) {
    program_.add_step({input, added, result}, [&](const Chunk& chunk, const Data& d) {
      kernels.norm->apply(chunk, d[0], d[1], d[2]);
    });
    return result;
  }
  add_main_step(layer, {input, result}, [&](const Chunk& chunk, const Data& d) {
    kernels.main->forward(chunk, d[0], d[1]);
  });
  if (kernels.bias->has_bias() || network_.layers[layer].relu) {
    program_.add_step({result},
                      [&](const Chunk& chunk, const Data& d) { kernels.bias->apply(chunk, d[0]); });
  }
  return result;
}

void Planner::add_backward(Program::Work write_gradient) {
  gradients_.back() = new_value(network_.last());
  program_.add_step({gradients_.back()}, std::move(write_gradient));
  for (int layer = network_.last(); learns(layer); --layer) {
    const Value gradient = gradients_[layer];
    if (gradient == Program::none) continue;  // nothing uses this layer
    if (network_.layers[layer].relu) {
      program_.add_step({recall(layer), gradient},
                        [size = floats_of(layer)](const Chunk& chunk, const Data& d) {
                          mask_gradient(d[0], chunk.count * size, d[1]);
                        });
    }
    if (kernels_[layer].norm) {
      add_norm_backward(layer, gradient);
    } else if (pools(layer - 1)) {
      send_gradient(layer - 1, gradient);
    } else {
      add_layer_backward(layer, gradient);
    }
  }
}

void Planner::add_layer_backward(int layer, Value gradient) {
  const int input = network_.layers[layer].input;
  const Value input_gradient = learns(input) ? new_value(input) : Program::none;
  LayerKernels& kernels = kernels_[layer];
  if (kernels.bias->has_bias()) {
    program_.add_step({gradient}, [&](const Chunk& chunk, const Data& d) {
      kernels.bias->add_gradient(chunk, d[0]);
    });
  }
  add_main_step(
      layer, {recall(input), gradient, input_gradient},
      [&](const Chunk& chunk, const Data& d) { kernels.main->backward(chunk, d[0], d[1], d[2]); });
  gradient_stages_[layer] = program_.position();
  send_gradient(input, input_gradient);
}

void Planner::add_norm_backward(int layer, Value gradient) {
  BatchNormKernel& norm = *kernels_[layer].norm;
  const int input = network_.layers[layer].input;
  const Value applied_to = pools(layer) ? pooled_[layer] : recall(input);
  program_.add_step({applied_to, gradient}, [&](const Chunk& chunk, const Data& d) {
    norm.measure_gradient(chunk, d[0], d[1]);
  });
  gradient_stages_[layer] = program_.position();
  program_.add_barrier([&](int images) { norm.conclude_gradient(images); });
  const Value input_gradient = new_value(input);
  program_.add_step(
      {recall(input), gradient, input_gradient},
      [&](const Chunk& chunk, const Data& d) { norm.apply_gradient(chunk, d[0], d[1], d[2]); });
  send_gradient(input, input_gradient);
  if (const std::optional<int> other = shortcut(layer)) send_gradient(*other, gradient);
}

/// Whether the backward pass makes a layer's output again, so that it need not be kept.
bool Planner::is_repeated(int layer) const {
  // A residual block's output takes a pass of its own, which small maps do not repay.
  constexpr std::size_t large_map = 65'536;
  // A 1x1 convolution that fans so few channels out into many is hardly more work than batch norm.
  constexpr int few_channels = 64;
  if (!learns(layer) || pools(layer)) return false;
  if (kernels_[layer].norm) return !shortcut(layer) || shapes_[layer].size() >= large_map;
  const auto* convolution = std::get_if<Convolution>(&network_.layers[layer].operation);
  const Shape input = shapes_[network_.layers[layer].input];
  return convolution != nullptr && convolution->kernel == 1 && input.channels <= few_channels &&
         shapes_[layer].size() > input.size();
}

/// A layer's output for the backward pass. Making a residual block's again also makes those of the
/// blocks before it, back to the last projection, in memory that later layers have finished with.
Planner::Value Planner::recall(int layer) {
  if (!is_repeated(layer)) return output(layer);
  if (recalled_[layer] != Program::none) return recalled_[layer];
  Value added = Program::none;
  if (const std::optional<int> earlier = shortcut(layer)) {
    added = recall(*earlier);
    // That block's turn is far off, so what it was made from does not wait for it.
    const int made_from = is_repeated(*earlier) ? network_.layers[*earlier].input : Network::source;
    if (is_repeated(made_from)) recalled_[made_from] = Program::none;
  }
  return recalled_[layer] = add_layer(layer, recall(network_.layers[layer].input), added);
}

/// Makes `gradient` part of the gradient of a layer's output. It may be overwritten from here on.
void Planner::send_gradient(int layer, Value gradient) {
  if (!learns(layer)) return;
  if (gradients_[layer] == Program::none) {
    gradients_[layer] = gradient;
    return;
  }
  program_.add_step({gradient, gradients_[layer]},
                    [size = floats_of(layer)](const Chunk& chunk, const Data& d) {
                      add_scaled(d[0], 1, chunk.count * size, d[1]);
                    });
}

}  // namespace cosen::cpu
