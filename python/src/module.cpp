#include <nanobind/stl/string_view.h>
#include <omp.h>

#include "bindings.h"
#include "cosen/cosen.h"

NB_MODULE(_core, module) {
  module.def("version", &cosen::version);
  module.def("end_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  cosen::python::bind_errors(module);
  cosen::python::bind_cost_learner(module);
  cosen::python::bind_model(module);
  cosen::python::bind_verbs(module);
}
