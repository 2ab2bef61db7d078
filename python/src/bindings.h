/// The parts of the extension `cosen._core`, which only the Python package itself calls.
#pragma once

#include <nanobind/nanobind.h>

namespace cosen::python {

namespace nb = nanobind;

/// Makes `cosen::Error` arrive as `cosen.Error`, a kind of ValueError.
void bind_errors(nb::module_& module);

/// What `cosen.torch` stands on.
void bind_cost_learner(nb::module_& module);

}  // namespace cosen::python
