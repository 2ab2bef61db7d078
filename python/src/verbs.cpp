#include <nanobind/stl/map.h>

#include <algorithm>

#include "commands.h"
#include "conversions.h"
#include "job.h"

namespace cosen::python {
namespace {

std::pair<Model, Rendered> train(const GivenData& given, const GivenSettings& settings,
                                 const std::string& call, bool save, bool verbose) {
  const Data data = to_data(given);
  const auto options = to_options<TrainOptions>(settings, call, save);
  if (options.resume && !save) {
    throw nb::type_error("resume needs the run's folder, and none is saved. Give out instead.");
  }
  return Job(verbose).run([&](const Monitor& monitor) {
    const Run run = cosen::train(data, options, monitor);
    return std::pair(run.model, render(run.results));
  });
}

Rendered compare(const GivenData& given, const GivenSettings& settings, const std::string& call,
                 bool save, bool verbose) {
  const Data data = to_data(given);
  const auto options = to_options<CompareOptions>(settings, call, save);
  return Job(verbose).run(
      [&](const Monitor& monitor) { return render(cosen::compare(data, options, monitor)); });
}

Rendered inspect(const GivenData& given, const GivenSettings& settings, bool verbose) {
  const Data data = to_data(given);
  const auto options = to_options<cli::InspectOptions>(settings);
  return Job(verbose).run([&](const Monitor& monitor) {
    const Inspection found = cosen::inspect(data, options.data, options.threads, monitor);
    return Rendered(to_json(found), to_text(found), "");
  });
}

int run_command(const std::vector<nb::bytes>& given) {
  std::vector<std::string> arguments(given.size());
  std::ranges::transform(given, arguments.begin(), to_string);
  return cli::run(arguments);
}

/// By the name that the package gives each set.
std::map<std::string, std::vector<cli::Keyword>> keywords() {
  return {{"Train", cli::keywords_of<TrainOptions>()},
          {"Compare", cli::keywords_of<CompareOptions>()},
          {"Inspect", cli::keywords_of<cli::InspectOptions>()},
          {"Evaluate", cli::keywords_of<EvaluateOptions>()},
          {"Goal", cli::keywords_of<GoalOptions>()}};
}

}  // namespace

void bind_verbs(nb::module_& module) {
  using cli::Keyword;
  nb::enum_<Keyword::Kind>(module, "Kind")
      .value("toggle", Keyword::Kind::toggle)
      .value("whole_number", Keyword::Kind::whole_number)
      .value("number", Keyword::Kind::number)
      .value("text", Keyword::Kind::text)
      .value("repeated_text", Keyword::Kind::repeated_text);
  nb::class_<Keyword>(module, "Keyword")
      .def_ro("names", &Keyword::names)
      .def_ro("kind", &Keyword::kind)
      .def_ro("value_name", &Keyword::value_name)
      .def_ro("help", &Keyword::help);
  module.def("keywords", &keywords);
  module.def("train", &train);
  module.def("compare", &compare);
  module.def("inspect", &inspect);
  module.def("run_command", &run_command);
}

}  // namespace cosen::python
