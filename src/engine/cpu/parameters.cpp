#include "engine/cpu/parameters.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/fail.h"
#include "core/parallel.h"
#include "engine/cpu/flush_denormals.h"
#include "engine/cpu/muon.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

/// The floats that one thread updates at a time: few enough to stay in its cache meanwhile.
constexpr std::size_t update_block = 16384;

Parameter& add(const LayerParameters& to, const std::string& part, const Layout& plain,
               const Layout& layout, bool learned) {
  const std::string name = to.layer + '.' + part;
  const Tensor& tensor = to.given.at(name);
  const std::size_t size = floats_in(layout);
  Parameter& parameter = to.all.emplace_back(name, tensor.dimensions, plain, layout, Buffer(size));
  reorder(plain, tensor.values.data(), layout, parameter.values.data());
  if (learned && to.portions > 0) {
    parameter.gradients.resize(to.portions);
    parameter.gradients.front() = Buffer(size);
    parameter.first_moment = Buffer(size);
    if (to.optimiser == Optimiser::Kind::adamw) parameter.second_moment = Buffer(size);
  }
  parameter.in_head = to.in_head;
  parameter.optimiser = to.optimiser;
  return parameter;
}

Tensor export_tensor(const Parameter& parameter, const Buffer& buffer) {
  Tensor tensor{parameter.dimensions, std::vector<float>(floats_in(parameter.plain))};
  reorder(parameter.layout, buffer.data(), parameter.plain, tensor.values.data());
  return tensor;
}

/// Calls `visit(parameter, name, buffer)` for each buffer that training changes for good.
template <typename Parameters, typename Visit>
void for_state(Parameters& parameters, const Visit& visit) {
  for (auto& each : parameters) {
    visit(each, each.name, each.values);
    if (each.first_moment.data()) visit(each, each.name + ".first_moment", each.first_moment);
    if (each.second_moment.data()) visit(each, each.name + ".second_moment", each.second_moment);
  }
}

void refresh_copies(const Parameter& parameter) {
  for (const auto& [layout, copy] : parameter.copies) {
    reorder(parameter.layout, parameter.values.data(), layout, copy.data());
  }
}

/// Returns the size of the block.
std::size_t gather_block(Parameter& parameter, std::size_t begin) {
  const std::size_t count = std::min(update_block, parameter.values.size() - begin);
  for (const Buffer& other : std::span(parameter.gradients).subspan(1)) {
    if (!other.data()) continue;
    add_scaled(other.data() + begin, 1, count, parameter.gradient(0) + begin);
    std::fill_n(other.data() + begin, count, 0);
  }
  return count;
}

void update_block_of(Parameter& parameter, std::size_t begin, const Optimiser& optimiser,
                     float learning_rate, std::int64_t step) {
  const std::size_t count = gather_block(parameter, begin);
  // Muon needs a layer's whole gradient.
  if (parameter.optimiser == Optimiser::Kind::muon) return;
  float* gradient = parameter.gradient(0) + begin;
  const float rate = learning_rate * (parameter.in_head ? optimiser.head_rate : 1);
  const float decay = parameter.dimensions.size() > 1 ? optimiser.weight_decay : 0;
  float* values = parameter.values.data() + begin;
  float* first_moment = parameter.first_moment.data() + begin;
  if (parameter.optimiser == Optimiser::Kind::sgd) {
    sgd_step(gradient, count, rate, decay, values, first_moment);
  } else {
    adamw_step(gradient, count, rate, decay, step, values, first_moment,
               parameter.second_moment.data() + begin);
  }
  std::fill_n(gradient, count, 0);
}

}  // namespace

float* Parameter::gradient(int portion) {
  if (!gradients[portion].data()) gradients[portion] = Buffer(values.size());
  return gradients[portion].data();
}

const float* Parameter::values_in(const Layout& wanted) {
  if (wanted == layout) return values.data();
  const std::scoped_lock lock(copies_lock);
  for (const auto& [own, copy] : copies) {
    if (own == wanted) return copy.data();
  }
  float* copy = copies.emplace_back(wanted, floats_in(wanted)).second.data();
  reorder(layout, values.data(), wanted, copy);
  return copy;
}

Parameter& LayerParameters::weight(const Dimensions& dimensions, const Layout& layout) const {
  return add(*this, "weight", make_layout(dimensions, Order::oihw), layout, true);
}

Parameter& LayerParameters::vector(const std::string& part, bool learned) const {
  const Layout layout = make_layout(given.at(layer + '.' + part).dimensions, Order::x);
  return add(*this, part, layout, layout, learned);
}

Weights export_values(const std::deque<Parameter>& parameters) {
  Weights weights;
  for (const Parameter& each : parameters) weights[each.name] = export_tensor(each, each.values);
  return weights;
}

Weights export_gradients(const std::deque<Parameter>& parameters) {
  Weights gradients;
  for (const Parameter& each : parameters) {
    if (!each.learned()) continue;
    const Buffer sum(each.values.size());
    for (const Buffer& part : each.gradients) add_scaled(part.data(), 1, part.size(), sum.data());
    gradients[each.name] = export_tensor(each, sum);
  }
  return gradients;
}

Weights export_state(const std::deque<Parameter>& parameters) {
  Weights state;
  for_state(parameters, [&](const Parameter& each, const std::string& name, const Buffer& buffer) {
    state[name] = export_tensor(each, buffer);
  });
  return state;
}

void import_state(const Weights& state, std::deque<Parameter>& parameters) {
  for_state(parameters, [&](const Parameter& each, const std::string& name, const Buffer& buffer) {
    const auto given = state.find(name);
    if (given == state.end() || given->second.values.size() != floats_in(each.plain)) {
      fail("The saved training state has no tensor {} of the network's shape.", name);
    }
    reorder(each.plain, given->second.values.data(), each.layout, buffer.data());
  });
  std::ranges::for_each(parameters, refresh_copies);
}

void gather_gradients(Parameter& parameter) {
  parallel_for(divide_up(parameter.values.size(), update_block),
               [&](std::size_t block) { gather_block(parameter, block * update_block); });
}

void optimise(std::deque<Parameter>& parameters, const Optimiser& optimiser, float learning_rate,
              std::int64_t step) {
  std::vector<std::pair<Parameter*, std::size_t>> blocks;
  std::vector<Parameter*> turned;
  // The last layers are the largest, and threads finish together if those come first.
  for (Parameter& parameter : std::views::reverse(parameters)) {
    if (!parameter.learned()) continue;
    if (parameter.optimiser == Optimiser::Kind::muon) turned.push_back(&parameter);
    for (std::size_t begin = 0; begin < parameter.values.size(); begin += update_block) {
      blocks.emplace_back(&parameter, begin);
    }
  }
  parallel_for(blocks.size(), [&](std::size_t index) {
    [[maybe_unused]] const FlushDenormals flush;
    update_block_of(*blocks[index].first, blocks[index].second, optimiser, learning_rate, step);
  });
  parallel_for(turned.size(), [&](std::size_t index) {
    const ThreadLimit no_threads_within_products(1);
    [[maybe_unused]] const FlushDenormals flush;
    muon_step(*turned[index], Optimiser::turn_rate * learning_rate);
  });
  for (const Parameter& parameter : parameters) {
    if (parameter.learned()) refresh_copies(parameter);
  }
}

}  // namespace cosen::cpu
