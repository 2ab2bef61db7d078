#include "cosen/cost_learner.h"

#include <nanobind/stl/map.h>

#include "conversions.h"

namespace cosen::python {
namespace {

using namespace nb::literals;

/// Of any shape; the numbers are read in order.
template <typename Number>
using Given = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;

template <typename Number>
using Flat = Array<Number, 1>;

template <typename Number>
std::span<const Number> numbers_in(const Given<Number>& array) {
  return {array.data(), array.size()};
}

void construct(CostLearner* self, const std::vector<int>& counts,
               const std::vector<std::string>& classes, const GivenSettings& goal,
               const std::vector<double>& cost_table, const std::vector<double>& drawn, int epochs,
               double step, double margin) {
  new (self) CostLearner(
      counts, {classes, to_options<GoalOptions>(goal), cost_table, drawn, epochs, step, margin});
}

std::pair<double, Flat<float>> loss(const CostLearner& self, const Given<float>& outputs,
                                    const Given<std::int64_t>& labels) {
  std::vector<float> gradient;
  const double mean = self.loss(numbers_in(outputs), numbers_in(labels), gradient);
  return {mean, to_array(gradient)};
}

std::pair<double, std::vector<std::string>> update(CostLearner& self, const Given<float>& outputs,
                                                   const Given<std::int64_t>& labels,
                                                   const Given<float>& features) {
  const Review review = self.update(numbers_in(outputs), numbers_in(labels), numbers_in(features));
  return {review.score, review.doubts};
}

Flat<float> probabilities(const CostLearner& self, const Given<float>& outputs) {
  return to_array(self.probabilities(numbers_in(outputs)));
}

std::pair<Flat<std::int64_t>, std::vector<bool>> decide(const CostLearner& self,
                                                        const Given<float>& outputs) {
  const Decisions decisions = self.decide(numbers_in(outputs));
  return {to_array(decisions.labels), decisions.unsure};
}

std::map<std::string, Flat<double>> state(const CostLearner& self) {
  std::map<std::string, Flat<double>> arrays;
  for (const auto& [name, numbers] : self.state()) arrays[name] = to_array(numbers);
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
      .def("__init__", &construct, "counts"_a, "classes"_a, "goal"_a,
           "cost_table"_a = usual.cost_table, "drawn"_a = usual.drawn, "epochs"_a = usual.epochs,
           "step"_a = usual.step, "margin"_a = usual.margin)
      .def_prop_ro("classes", &CostLearner::classes)
      .def_prop_ro("updates", &CostLearner::updates)
      .def("cost_table", &CostLearner::cost_table)
      .def("log_costs", [](const CostLearner& self) { return to_array(self.log_costs()); })
      .def("loss", &loss)
      .def("update", &update)
      .def("probabilities", &probabilities)
      .def("decide", &decide)
      .def("state", &state)
      .def("restore", &restore);
}

}  // namespace cosen::python
