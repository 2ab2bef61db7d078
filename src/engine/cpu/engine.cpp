#include "engine/engine.h"

#include <algorithm>
#include <stdexcept>

#include "core/parallel.h"
#include "engine/cpu/input.h"
#include "engine/cpu/planner.h"

namespace cosen {
namespace {

using cpu::Chunk;
using cpu::Program;

cpu::LayerKernels choose_kernels(const Layer& layer, const cpu::Site& site, bool fresh_statistics,
                                 const std::uint64_t& dropout_key) {
  using Kernels = cpu::LayerKernels;
  const auto plain = [&](std::unique_ptr<cpu::Kernel> kernel, bool bias = false) {
    return Kernels{.main = std::move(kernel), .bias = cpu::BiasKernel(site, bias, layer.relu)};
  };
  return std::visit(
      Match{
          [&](const Convolution& c) {
            const bool winograd = cpu::winograd_wins(c, site.input);
            return plain(winograd ? make_winograd(site) : make_convolution(c, site), c.bias);
          },
          [&](const BatchNorm&) {
            return Kernels{.norm = cpu::BatchNormKernel(site, layer.relu, fresh_statistics)};
          },
          [&](const MaxPool& pool) { return plain(make_max_pool(pool, site)); },
          [&](const AveragePool&) { return plain(make_average_pool(site)); },
          [&](const Dense&) { return plain(make_dense(site), true); },
          [&](const Dropout& dropout) { return plain(make_dropout(dropout, site, dropout_key)); },
      },
      layer.operation);
}

Program::Work copy_into(Rows& rows) {
  return [&rows](const Chunk& chunk, const Program::Data& data) {
    std::copy_n(data[0], chunk.count * rows.cols(), rows.row(chunk.first).data());
  };
}

}  // namespace

struct Engine::State {
  Network network;
  Shapes shapes{network};
  std::optional<Learning> learning;
  std::vector<cpu::Lane> lanes = std::vector<cpu::Lane>(thread_count());
  std::deque<cpu::Parameter> parameters;
  std::vector<cpu::LayerKernels> kernels;

  Program inference;
  Program training;
  std::size_t backward_start = 0;

  /// What the programs read and write in the current call.
  const Batch* batch = nullptr;
  const Rows* output_gradient = nullptr;
  Inference result;
  std::uint64_t dropout_key = 0;
  std::int64_t steps = 0;

  bool learns(int layer) const { return learning && layer >= learning->first_layer; }

  void make_kernels(const Weights& weights) {
    const int count = static_cast<int>(lanes.size());
    for (int index = 0; index < count; ++index) lanes[index].index = index;
    for (int index = 0; index <= network.last(); ++index) {
      const Layer& layer = network.layers[index];
      const cpu::LayerParameters own{parameters, weights, layer.name, learns(index) ? count : 0,
                                     index == network.last()};
      kernels.push_back(choose_kernels(layer, {shapes[layer.input], shapes[index], count, own},
                                       learning && learning->fresh_statistics, dropout_key));
    }
  }

  cpu::Planner plan_forward(int first_learning, Program& program) {
    cpu::Planner planner(network, kernels, first_learning, program);
    planner.add_forward([this](const Chunk& chunk, const Program::Data& data) {
      write_input(network, *batch, chunk, data[0]);
    });
    program.add_step({planner.output(network.last())}, copy_into(result.outputs));
    return planner;
  }

  void plan_inference() {
    const cpu::Planner planner = plan_forward(network.last() + 1, inference);
    inference.add_step({planner.output(network.layers.back().input)}, copy_into(result.features));
    inference.add_barrier();
  }

  void plan_training(int first_layer) {
    cpu::Planner planner = plan_forward(first_layer, training);
    training.add_barrier();
    backward_start = training.position();
    planner.add_backward([this](const Chunk& chunk, const Program::Data& data) {
      std::copy_n(output_gradient->row(chunk.first).data(), chunk.count * output_gradient->cols(),
                  data[0]);
    });
    training.add_barrier();
  }

  /// Returns the number of samples.
  int accept(const Batch& next) {
    const auto* images = std::get_if<ImageBatch>(&next);
    if (images && network.input.channels != 3 && network.input.channels != images->shape.channels) {
      throw std::invalid_argument("the images do not have the network's channels");
    }
    batch = &next;
    const std::size_t count = images ? images->images.size() : std::get<FeatureBatch>(next).size();
    result.outputs.resize(count, shapes[network.last()].size());
    return static_cast<int>(count);
  }
};

Engine::Engine(const Network& network, const Weights& weights, std::optional<Learning> learning)
    : state_(new State{.network = network, .learning = learning}) {
  state_->make_kernels(weights);
  state_->plan_inference();
  if (learning) state_->plan_training(learning->first_layer);
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Inference Engine::infer(const Batch& batch) {
  State& state = *state_;
  for (int layer = 0; layer <= state.network.last(); ++layer) {
    auto& norm = state.kernels[layer].norm;
    if (norm && state.learns(layer)) norm->use_running_statistics();
  }
  const int count = state.accept(batch);
  state.result.features.resize(count, state.shapes[state.network.layers.back().input].size());
  state.inference.run(state.lanes, count, 0, state.inference.position());
  return std::move(state.result);
}

const Rows& Engine::forward(const Batch& batch) {
  State& state = *state_;
  state.dropout_key = (state.learning.value().seed << 32U) + state.steps;
  state.training.run(state.lanes, state.accept(batch), 0, state.backward_start);
  return state.result.outputs;
}

void Engine::backward(const Rows& output_gradient) {
  State& state = *state_;
  for (int layer = 0; layer <= state.network.last(); ++layer) {
    const auto& kernel = state.kernels[layer].main;
    if (kernel && state.learns(state.network.layers[layer].input)) kernel->prepare_backward();
  }
  state.output_gradient = &output_gradient;
  state.training.run(state.lanes, static_cast<int>(output_gradient.rows()), state.backward_start,
                     state.training.position());
}

void Engine::update(float learning_rate) {
  optimise(state_->parameters, state_->learning.value().optimiser, learning_rate, ++state_->steps);
}

Weights Engine::weights() const { return export_values(state_->parameters); }

Weights Engine::gradients() const { return export_gradients(state_->parameters); }

}  // namespace cosen
