#include <nanobind/stl/string_view.h>
#include <omp.h>

#include <exception>

#include "bindings.h"
#include "cosen/cosen.h"
#include "cosen/printable.h"

namespace {

namespace nb = nanobind;

void translate_error(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const cosen::Error& error) {
    const nb::object type = nb::module_::import_("cosen").attr("Error");
    // A message may quote a file name that is not UTF-8.
    PyErr_SetString(type.ptr(), cosen::printable(error.what()).c_str());
  }
}

}  // namespace

NB_MODULE(_core, module) {
  nb::register_exception_translator(translate_error);
  module.def("version", &cosen::version);
  module.def("end_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  cosen::python::bind_cost_learner(module);
  cosen::python::bind_model(module);
  cosen::python::bind_verbs(module);
}
