#include "engine/engine.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <stdexcept>

#include "core/parallel.h"
#include "engine/cpu/input.h"
#include "engine/cpu/planner.h"

namespace cosen {
namespace {

using cpu::Chunk;
using cpu::Program;

cpu::LayerKernels choose_kernels(const Layer& layer, const cpu::Site& site,
                                 const double& batches_seen, const std::uint64_t& dropout_key) {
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
            return Kernels{.norm = cpu::BatchNormKernel(site, layer.relu, batches_seen)};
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

struct Training {
  Program program;
  std::size_t backward_start = 0;
  std::vector<std::size_t> gradient_stages;
};

}  // namespace

struct Engine::State {
  Network network;
  Shapes shapes{network};
  std::optional<Learning> learning;
  int lanes = thread_count();
  cpu::Workspace workspace{lanes};
  std::deque<cpu::Parameter> parameters;
  std::vector<cpu::LayerKernels> kernels;

  /// Where each layer's parameters begin, and the last one's end.
  std::vector<std::size_t> first_parameters{0};

  /// By the layers that run as a team, which depend on the batch's size.
  std::map<std::vector<bool>, Program> inference;
  std::map<std::vector<bool>, Training> training;

  /// What the programs read and write in the current call.
  const Batch* batch = nullptr;
  const Rows* output_gradient = nullptr;
  Inference result;
  std::uint64_t dropout_key = 0;
  /// How many batches stand behind the running statistics.
  double batches_seen = 0;
  std::int64_t steps = 0;

  bool learns(int layer) const { return learning && layer >= learning->first_layer; }

  void make_kernels(const Weights& weights) {
    for (int index = 0; index <= network.last(); ++index) {
      const Layer& layer = network.layers[index];
      const cpu::LayerParameters own{parameters,
                                     weights,
                                     layer.name,
                                     learns(index) ? lanes : 0,
                                     index == network.last(),
                                     learning.value_or(Learning{}).optimiser.kind};
      kernels.push_back(choose_kernels(layer, {shapes[layer.input], shapes[index], lanes, own},
                                       batches_seen, dropout_key));
      first_parameters.push_back(parameters.size());
    }
  }

  cpu::Planner plan_forward(int first_learning, const std::vector<bool>& team_layers,
                            Program& program) {
    cpu::Planner planner(network, kernels, first_learning, team_layers, program);
    planner.add_forward([this](const Chunk& chunk, const Program::Data& data) {
      write_input(network, *batch, chunk, data[0]);
    });
    program.add_step({planner.output(network.last())}, copy_into(result.outputs));
    return planner;
  }

  Program& inference_for(int images) {
    const auto [entry, is_new] = inference.try_emplace(choose_team_layers(kernels, lanes, images));
    Program& program = entry->second;
    if (!is_new) return program;
    const cpu::Planner planner = plan_forward(network.last() + 1, entry->first, program);
    program.add_step({planner.output(network.layers.back().input)}, copy_into(result.features));
    program.add_barrier();
    return program;
  }

  Training& training_for(int images) {
    const auto [entry, is_new] = training.try_emplace(choose_team_layers(kernels, lanes, images));
    Training& plan = entry->second;
    if (!is_new) return plan;
    cpu::Planner planner = plan_forward(learning.value().first_layer, entry->first, plan.program);
    plan.program.add_barrier();
    plan.backward_start = plan.program.position();
    planner.add_backward([this](const Chunk& chunk, const Program::Data& data) {
      std::copy_n(output_gradient->row(chunk.first).data(), chunk.count * output_gradient->cols(),
                  data[0]);
    });
    plan.program.add_barrier();
    plan.gradient_stages = planner.gradient_stages();
    return plan;
  }

  std::ranges::subrange<std::deque<cpu::Parameter>::iterator> parameters_of(int layer) {
    return {parameters.begin() + first_parameters[layer],
            parameters.begin() + first_parameters[layer + 1]};
  }

  /// Starts combining what the peers have found for a layer.
  void share(int layer, Peers& peers) {
    for (cpu::Parameter& each : parameters_of(layer)) {
      const std::span values(each.learned() ? each.gradient(0) : each.values.data(),
                             each.values.size());
      if (each.learned()) {
        gather_gradients(each);
      } else {
        for (float& statistic : values) statistic /= static_cast<float>(peers.count());
      }
      peers.start_sum(values);
    }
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
  Program& program = state.inference_for(count);
  program.run(state.workspace, count, 0, program.position());
  return std::move(state.result);
}

const Rows& Engine::forward(const Batch& batch) {
  State& state = *state_;
  const Learning& learning = state.learning.value();
  state.dropout_key = (learning.seed << 32U) + state.steps;
  state.batches_seen = learning.fresh_statistics ? static_cast<double>(state.steps) : HUGE_VAL;
  const int count = state.accept(batch);
  Training& training = state.training_for(count);
  training.program.run(state.workspace, count, 0, training.backward_start);
  return state.result.outputs;
}

void Engine::backward(const Rows& output_gradient) {
  State& state = *state_;
  state.output_gradient = &output_gradient;
  const auto count = static_cast<int>(output_gradient.rows());
  Training& training = state.training_for(count);
  Peers* peers = state.learning.value().peers;
  int layer = state.network.last();
  for (std::size_t stage = training.backward_start; stage < training.program.position(); ++stage) {
    training.program.run(state.workspace, count, stage, stage + 1);
    for (; peers && state.learns(layer) && training.gradient_stages[layer] <= stage; --layer) {
      state.share(layer, *peers);
    }
  }
}

void Engine::update(float learning_rate) {
  const Learning& learning = state_->learning.value();
  if (learning.peers) learning.peers->finish_sums();
  optimise(state_->parameters, learning.optimiser, learning_rate, ++state_->steps);
}

Weights Engine::weights() const { return export_values(state_->parameters); }

Weights Engine::gradients() const { return export_gradients(state_->parameters); }

Snapshot Engine::snapshot() const {
  // The feature maps make way for a large copy. Beside a small one, taking their memory anew would
  // cost more time than the copy.
  constexpr std::size_t maps_to_weights = 20;
  std::size_t weights = 0;
  for (const cpu::Parameter& each : state_->parameters) weights += each.values.size();
  cpu::Buffer& maps = state_->workspace.shared;
  if (maps_to_weights * weights > maps.size()) maps = {};
  return {export_state(state_->parameters), state_->steps};
}

void Engine::restore(const Snapshot& snapshot) {
  import_state(snapshot.tensors, state_->parameters);
  state_->steps = snapshot.steps;
  for (cpu::LayerKernels& kernels : state_->kernels) {
    if (kernels.norm) kernels.norm->use_running_statistics();
  }
}

std::size_t Engine::training_bytes(int batch_size) const {
  State& state = *state_;
  std::size_t floats = state.training_for(batch_size).program.floats_for(state.lanes, batch_size);
  for (int layer = 0; layer <= state.network.last(); ++layer) {
    // A lane has a gradient of its own only where it gets half a chunk of images or more.
    const auto& kernel = state.kernels[layer].main;
    const int chunk = std::max(kernel ? kernel->chunk_size() : 0, 1);
    const int gradients = std::clamp(2 * batch_size / chunk, 1, state.lanes);
    for (const cpu::Parameter& each : state.parameters_of(layer)) {
      // The backward pass keeps a second copy of learned weights, in a layout of its own.
      floats += each.values.size() * (each.learned() ? 2 + gradients : 1) +
                each.first_moment.size() + each.second_moment.size();
    }
  }
  return floats * sizeof(float);
}

std::size_t Engine::inference_bytes(int batch_size) const {
  return state_->inference_for(batch_size).floats_for(state_->lanes, batch_size) * sizeof(float);
}

}  // namespace cosen
