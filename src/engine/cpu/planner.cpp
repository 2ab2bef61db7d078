#include "engine/cpu/planner.h"

namespace cosen::cpu {

using Data = Program::Data;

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
      recalled_(kernels.size(), Program::none),
      gradients_(kernels.size(), Program::none),
      gradient_stages_(kernels.size()) {}

std::optional<int> Planner::shortcut(int layer) const {
  return std::get<BatchNorm>(network_.layers[layer].operation).shortcut;
}

void Planner::add_forward(Program::Work write_input) {
  outputs_.push_back(new_value(Network::source));
  program_.add_step({outputs_.back()}, std::move(write_input));
  for (int layer = 0; layer <= network_.last(); ++layer) outputs_.push_back(add_layer(layer));
}

void Planner::add_main_step(int layer, std::vector<Value> values, Program::Work work) {
  if (team_layers_[layer]) {
    program_.add_team_step(std::move(values), std::move(work));
  } else {
    program_.add_step(std::move(values), std::move(work), kernels_[layer].main->chunk_size());
  }
}

Planner::Value Planner::add_layer(int layer) {
  const Value input = output(network_.layers[layer].input);
  LayerKernels& kernels = kernels_[layer];
  if (kernels.norm) {
    if (learns(layer)) {
      program_.add_step(
          {input}, [&](const Chunk& chunk, const Data& d) { kernels.norm->measure(chunk, d[0]); });
      program_.add_barrier([&](int images) { kernels.norm->conclude(images); });
    }
    return add_normalising(layer);
  }
  if (std::holds_alternative<Dropout>(network_.layers[layer].operation) && !learns(layer)) {
    return input;
  }
  const Value result = new_value(layer);
  add_main_step(layer, {input, result}, [&](const Chunk& chunk, const Data& d) {
    kernels.main->forward(chunk, d[0], d[1]);
  });
  if (kernels.bias->has_bias() || network_.layers[layer].relu) {
    program_.add_step({result},
                      [&](const Chunk& chunk, const Data& d) { kernels.bias->apply(chunk, d[0]); });
  }
  return result;
}

Planner::Value Planner::add_normalising(int layer) {
  const Value result = new_value(layer);
  const std::optional<int> other = shortcut(layer);
  program_.add_step(
      {output(network_.layers[layer].input), other ? output(*other) : Program::none, result},
      [&norm = *kernels_[layer].norm](const Chunk& chunk, const Data& d) {
        norm.apply(chunk, d[0], d[1], d[2]);
      });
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
                        [size = shapes_[layer].size()](const Chunk& chunk, const Data& d) {
                          mask_gradient(d[0], chunk.count * size, d[1]);
                        });
    }
    if (kernels_[layer].norm) {
      add_norm_backward(layer, gradient);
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
  program_.add_step({output(input), gradient}, [&](const Chunk& chunk, const Data& d) {
    norm.measure_gradient(chunk, d[0], d[1]);
  });
  gradient_stages_[layer] = program_.position();
  program_.add_barrier([&](int images) { norm.conclude_gradient(images); });
  const Value input_gradient = new_value(input);
  program_.add_step(
      {output(input), gradient, input_gradient},
      [&](const Chunk& chunk, const Data& d) { norm.apply_gradient(chunk, d[0], d[1], d[2]); });
  send_gradient(input, input_gradient);
  if (const std::optional<int> other = shortcut(layer)) send_gradient(*other, gradient);
}

/// A layer's output for the backward pass. Batch norm's input is read then anyway, and normalising
/// it again is quicker than storing and loading the result.
Planner::Value Planner::recall(int layer) {
  if (!learns(layer) || !kernels_[layer].norm || shortcut(layer)) return output(layer);
  if (recalled_[layer] == Program::none) recalled_[layer] = add_normalising(layer);
  return recalled_[layer];
}

/// Makes `gradient` part of the gradient of a layer's output. It may be overwritten from here on.
void Planner::send_gradient(int layer, Value gradient) {
  if (!learns(layer)) return;
  if (gradients_[layer] == Program::none) {
    gradients_[layer] = gradient;
    return;
  }
  program_.add_step({gradient, gradients_[layer]},
                    [size = shapes_[layer].size()](const Chunk& chunk, const Data& d) {
                      add_scaled(d[0], 1, chunk.count * size, d[1]);
                    });
}

}  // namespace cosen::cpu
