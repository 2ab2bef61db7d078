#include "cosen/cost_learner.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.h"

namespace cosen::python {
namespace {

using namespace nb::literals;

/// Of any shape; the numbers are read in order.
template <typename Number>
using Given = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;

template <typename Number>
using Flat = nb::ndarray<nb::numpy, Number, nb::ndim<1>>;

template <typename Number>
std::span<const Number> numbers_in(const Given<Number>& array) {
  return {array.data(), array.size()};
}

template <typename Number>
Flat<Number> to_flat(const std::vector<Number>& numbers) {
  auto* copy = new Number[numbers.size()];
  const nb::capsule owner(copy, [](void* held) noexcept { delete[] static_cast<Number*>(held); });
  std::ranges::copy(numbers, copy);
  return {copy, {numbers.size()}, owner};
}

void construct(CostLearner* self, const std::vector<int>& counts,
               const std::vector<std::string>& classes, const std::string& objective,
               const std::filesystem::path& cost_file, const std::vector<double>& cost_table,
               const std::map<std::string, double>& min_recall, double confidence,
               const std::string& shares, std::optional<double> unsure,
               const std::vector<double>& drawn, int epochs, double step, double margin) {
  const GoalOptions goal{.objective = objective,
                         .costs = cost_file,
                         .min_recall = min_recall,
                         .confidence = confidence,
                         .shares = shares,
                         .unsure = unsure};
  new (self) CostLearner(counts, {classes, goal, cost_table, drawn, epochs, step, margin});
}

std::pair<double, Flat<float>> loss(const CostLearner& self, const Given<float>& outputs,
                                    const Given<std::int64_t>& labels) {
  std::vector<float> gradient;
  const double mean = self.loss(numbers_in(outputs), numbers_in(labels), gradient);
  return {mean, to_flat(gradient)};
}

std::pair<double, std::vector<std::string>> update(CostLearner& self, const Given<float>& outputs,
                                                   const Given<std::int64_t>& labels,
                                                   const Given<float>& features) {
  const Review review = self.update(numbers_in(outputs), numbers_in(labels), numbers_in(features));
  return {review.score, review.doubts};
}

Flat<float> probabilities(const CostLearner& self, const Given<float>& outputs) {
  return to_flat(self.probabilities(numbers_in(outputs)));
}

std::pair<Flat<std::int64_t>, Flat<bool>> decide(const CostLearner& self,
                                                 const Given<float>& outputs) {
  const Decisions decisions = self.decide(numbers_in(outputs));
  return {to_flat(decisions.labels), to_flat(decisions.unsure)};
}

std::map<std::string, Flat<double>> state(const CostLearner& self) {
  std::map<std::string, Flat<double>> arrays;
  for (const auto& [name, numbers] : self.state()) arrays[name] = to_flat(numbers);
  return arrays;
}

void restore(CostLearner& self, const std::map<std::string, Given<double>>& arrays) {
  CostLearner::State state;
  for (const auto& [name, array] : arrays) {
    state[name].assign(array.data(), array.data() + array.size());
  }
  self.restore(state);
}

}  // namespace

void bind_cost_learner(nb::module_& module) {
  const CostLearnerOptions usual;
  nb::class_<CostLearner>(module, "CostLearner")
      .def("__init__", &construct, "counts"_a, "classes"_a = usual.classes,
           "objective"_a = usual.goal.objective, "cost_file"_a = "",
           "cost_table"_a = usual.cost_table, "min_recall"_a = usual.goal.min_recall,
           "confidence"_a = usual.goal.confidence, "shares"_a = usual.goal.shares,
           "unsure"_a = nb::none(), "drawn"_a = usual.drawn, "epochs"_a = usual.epochs,
           "step"_a = usual.step, "margin"_a = usual.margin)
      .def_prop_ro("classes", &CostLearner::classes)
      .def_prop_ro("updates", &CostLearner::updates)
      .def("cost_table", &CostLearner::cost_table)
      .def("log_costs", [](const CostLearner& self) { return to_flat(self.log_costs()); })
      .def("loss", &loss)
      .def("update", &update)
      .def("probabilities", &probabilities)
      .def("decide", &decide)
      .def("state", &state)
      .def("restore", &restore);
}

}  // namespace cosen::python
