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

std::unique_ptr<cpu::Kernel> fastest_convolution(const Convolution& convolution,
                                                 const cpu::Site& site) {
  if (cpu::winograd_wins(convolution, site.input)) return make_winograd(site);
  if (patch_product_wins(convolution, site)) return make_patch_product(convolution, site);
  return make_convolution(convolution, site);
}

cpu::LayerKernels choose_kernels(const Layer& layer, const cpu::Site& site,
                                 std::optional<MaxPool> taken_over, const double& batches_seen,
                                 const std::uint64_t& dropout_key) {
  using Kernels = cpu::LayerKernels;
  const auto plain = [&](std::unique_ptr<cpu::Kernel> kernel, bool bias = false) {
    return Kernels{.main = std::move(kernel), .bias = cpu::BiasKernel(site, bias, layer.relu)};
  };
  return std::visit(
      Match{
          [&](const Convolution& c) { return plain(fastest_convolution(c, site), c.bias); },
          [&](const BatchNorm&) {
            return Kernels{.norm =
                               cpu::BatchNormKernel(site, layer.relu, taken_over, batches_seen)};
          },
          [&](const MaxPool& pool) { return plain(make_max_pool(pool, site)); },
          [&](const AveragePool&) { return plain(make_average_pool(site)); },
          [&](const Dense&) { return plain(make_dense(site), true); },
          [&](const Dropout& dropout) { return plain(make_dropout(dropout, site, dropout_key)); },
      },
      layer.operation);
}

Optimiser::Kind optimiser_for(const Layer& layer, const Optimiser& chosen) {
  const bool left_to_sgd = chosen.kind == Optimiser::Kind::muon && !muon_serves(layer);
  return left_to_sgd ? Optimiser::Kind::sgd : chosen.kind;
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

bool muon_serves(const Layer& layer) {
  // A convolution has no bias only where batch norm follows it.
  const auto* convolution = std::get_if<Convolution>(&layer.operation);
  return convolution != nullptr && !convolution->bias;
}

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
                                     learns(index) ? cpu::most_portions(lanes) : 0,
                                     index == network.last(),
                                     optimiser_for(layer, learning.value_or(Learning{}).optimiser)};
      const std::optional<MaxPool> pool = cpu::pool_to_take_over(network, index);
      const cpu::Site site{shapes[layer.input], shapes[pool ? index + 1 : index], lanes, own};
      kernels.push_back(choose_kernels(layer, site, pool, batches_seen, dropout_key));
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

  /// Frees the feature maps if the weights are large. Beside small ones, taking the maps' memory
  /// anew would cost more time than the copy.
  void make_way_for_a_copy() {
    constexpr std::size_t maps_to_weights = 20;
    std::size_t weights = 0;
    for (const cpu::Parameter& each : parameters) weights += each.values.size();
    if (maps_to_weights * weights > workspace.shared.size()) workspace.shared = {};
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

Weights Engine::weights() const {
  state_->make_way_for_a_copy();
  return export_values(state_->parameters);
}

Weights Engine::gradients() const { return export_gradients(state_->parameters); }

Snapshot Engine::snapshot() const {
  state_->make_way_for_a_copy();
  return {export_state(state_->parameters), state_->steps};
}

void Engine::restore(const Snapshot& snapshot) {
  import_state(snapshot.tensors, state_->parameters);
  state_->steps = snapshot.steps;
  for (cpu::LayerKernels& kernels : state_->kernels) {
    if (kernels.norm) kernels.norm->use_running_statistics();
  }
}

std::size_t Engine::training_bytes(int batch_size, int inferred) const {
  State& state = *state_;
  // Steps and inference take turns in the same memory for their maps.
  std::size_t floats =
      std::max(state.training_for(batch_size).program.floats_for(state.lanes, batch_size),
               inference_bytes(inferred) / sizeof(float));
  for (int layer = 0; layer <= state.network.last(); ++layer) {
    // Tails have gradients of their own, and so has a lane that gets half a chunk or more.
    const auto& kernel = state.kernels[layer].main;
    const int chunk = std::max(kernel ? kernel->chunk_size() : 0, 1);
    const int gradients = cpu::Portions(batch_size, state.lanes, chunk).has_tails()
                              ? cpu::most_portions(state.lanes)
                              : std::clamp(2 * batch_size / chunk, 1, state.lanes);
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
