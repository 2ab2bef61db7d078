#include "job.h"

#include <nanobind/stl/string.h>

#include <string>

#include "cosen/printable.h"
#include "cosen/terminal_monitor.h"

namespace cosen::python {
namespace {

using namespace std::chrono_literals;

/// Soon enough for Ctrl-C, and seldom enough that waiting 5 ms for a busy GIL costs little.
constexpr auto between_checks = 200ms;

/// A warning names the line that called the package, and not the package's own.
constexpr int callers_frame = 2;

}  // namespace

Job::Job(bool verbose) {
  if (verbose) stream_ = nb::module_::import_("sys").attr("stderr");
  if (stream_.is_none()) return;
  const bool is_terminal = nb::hasattr(stream_, "isatty") && nb::bool_(stream_.attr("isatty")());
  display_ = terminal_monitor(unshown_, is_terminal);
}

Job::~Job() {
  display_ = {};  // erases the bar of a job that was stopped
  if (unshown_.view().empty()) return;
  try {
    stream_.attr("write")(unshown_.str());
  } catch (nb::python_error& error) {
    error.discard_as_unraisable(stream_);
  }
}

Monitor Job::monitor() {
  const auto note = [this](std::string_view line) {
    display_.note(line);
    show();
  };
  const auto progress = [this](std::string_view task, double done) {
    display_.progress(task, done);
    if (std::chrono::steady_clock::now() - last_check_ >= between_checks) check_in();
  };
  return {note, [this](std::string_view line) { warn(line); }, progress};
}

void Job::warn(std::string_view line) {
  display_.progress("", 1);  // takes the bar out of the warning's way
  show();
  const nb::gil_scoped_acquire held;
  const nb::object category = nb::module_::import_("cosen").attr("DataWarning");
  if (PyErr_WarnEx(category.ptr(), printable(line).c_str(), callers_frame) != 0) {
    throw nb::python_error();
  }
}

void Job::show() {
  if (unshown_.view().empty()) return;
  const nb::gil_scoped_acquire held;
  stream_.attr("write")(std::move(unshown_).str());
  stream_.attr("flush")();
}

void Job::check_in() {
  const nb::gil_scoped_acquire held;
  last_check_ = std::chrono::steady_clock::now();
  show();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace cosen::python
