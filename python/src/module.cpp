#include <nanobind/stl/string_view.h>

#include "bindings.h"
#include "cosen/cosen.h"

NB_MODULE(_core, module) {
  module.def("version", &cosen::version);
  cosen::python::bind_errors(module);
  cosen::python::bind_cost_learner(module);
}
