#include <nanobind/stl/filesystem.h>

#include "conversions.h"
#include "cosen/printable.h"
#include "job.h"

namespace cosen::python {
namespace {

/// The labels, and a row of probabilities for each. Fails on a file that cannot be read.
std::pair<std::vector<std::string>, Table> predict(const Model& model, const GivenInputs& given,
                                                   int threads, bool verbose) {
  const std::vector<Input> inputs = to_inputs(given);
  std::vector<std::string> labels;
  std::vector<float> probabilities;
  const auto keep = [&](const Prediction& one) {
    if (!one.problem.empty()) throw Error(one.problem);
    labels.push_back(one.label);
    probabilities.insert(probabilities.end(), one.probabilities.begin(), one.probabilities.end());
  };
  Job(verbose).run([&](const Monitor& monitor) { model.predict(inputs, keep, threads, monitor); });
  return {std::move(labels), to_array<2>(std::move(probabilities), model.classes().size())};
}

using Answer = std::tuple<std::string, double, bool, std::vector<float>>;
/// The fields of a `Prediction`: its name, the answer, and any problem.
using Row = std::tuple<std::string, Answer, std::string>;

std::vector<Row> classify(const Model& model, const GivenInputs& given, int threads, bool verbose) {
  const std::vector<Input> inputs = to_inputs(given);
  std::vector<Row> rows;
  Job(verbose).run([&](const Monitor& monitor) {
    const auto keep = [&](const Prediction& one) {
      if (!one.problem.empty()) monitor.warn(one.problem);
      rows.emplace_back(one.name, Answer(one.label, one.confidence, one.unsure, one.probabilities),
                        printable(one.problem));
    };
    model.predict(inputs, keep, threads, monitor);
  });
  return rows;
}

Table embed(const Model& model, const GivenInputs& given, int threads, bool verbose) {
  const std::vector<Input> inputs = to_inputs(given);
  Embeddings embeddings = Job(verbose).run(
      [&](const Monitor& monitor) { return model.embed(inputs, threads, monitor); });
  return to_array<2>(std::move(embeddings.values), embeddings.width);
}

Rendered evaluate(const Model& model, const GivenData& given, const GivenSettings& settings,
                  const std::string& call, bool save, bool verbose) {
  const Data data = to_data(given);
  const auto options = to_options<EvaluateOptions>(settings, call, save);
  return Job(verbose).run(
      [&](const Monitor& monitor) { return render(model.evaluate(data, options, monitor)); });
}

Model with_goal(const Model& model, const GivenSettings& settings) {
  const auto goal = to_options<GoalOptions>(settings);
  return Job(false).run([&](const Monitor& monitor) { return model.with_goal(goal, monitor); });
}

nb::bytes to_bytes(const Model& model) {
  const std::string bytes = Job(false).run([&](const Monitor&) { return model.to_bytes(); });
  return nb::bytes(bytes.data(), bytes.size());
}

Model from_bytes(const nb::bytes& bytes) {
  const std::string_view content(bytes.c_str(), bytes.size());
  return Job(false).run([&](const Monitor&) { return Model::from_bytes(content); });
}

}  // namespace

void bind_model(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load, without_gil)
      .def_static("from_bytes", &from_bytes)
      .def_prop_ro("classes", &Model::classes)
      .def("with_goal", &with_goal)
      .def("predict", &predict)
      .def("classify", &classify)
      .def("embed", &embed)
      .def("evaluate", &evaluate)
      .def("save", &Model::save, without_gil)
      .def("export_onnx", &Model::export_onnx, without_gil)
      .def("to_bytes", &to_bytes);
}

}  // namespace cosen::python
