/// The parts of the extension `cosen._core`, which only the Python package itself calls.
#pragma once

#include <nanobind/nanobind.h>

namespace cosen::python {

namespace nb = nanobind;

void bind_model(nb::module_& module);
/// The verbs that need no model, their keywords, and the command line.
void bind_verbs(nb::module_& module);

/// What `cosen.torch` stands on.
void bind_cost_learner(nb::module_& module);

}  // namespace cosen::python
