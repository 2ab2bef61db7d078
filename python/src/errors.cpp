#include <exception>

#include "bindings.h"
#include "cosen/error.h"
#include "cosen/printable.h"

namespace cosen::python {

void bind_errors(nb::module_& module) {
  const nb::object type = nb::steal(PyErr_NewExceptionWithDoc(
      "cosen.Error", "Input that cannot be used. The message says why, and what to do.",
      PyExc_ValueError, nullptr));
  module.attr("Error") = type;
  module.attr("DataWarning") = nb::steal(PyErr_NewExceptionWithDoc(
      "cosen.DataWarning", "Something that puts a result in doubt.", PyExc_UserWarning, nullptr));
  // A message may quote a file name that is not UTF-8, which nanobind's own translator cannot take.
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetString(static_cast<PyObject*>(python_type), printable(error.what()).c_str());
    }
  };
  nb::register_exception_translator(translate, type.inc_ref().ptr());
}

}  // namespace cosen::python
