#pragma once

#include <chrono>
#include <sstream>
#include <string_view>

#include "bindings.h"
#include "cosen/monitor.h"

namespace cosen::python {

/// Work that runs without the GIL, and takes it back now and then to tell of itself and to see
/// whether Ctrl-C was pressed. Its warnings become Python's.
class Job {
 public:
  /// If `verbose`, notes and progress go to `sys.stderr`, wherever a notebook has pointed that.
  explicit Job(bool verbose);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Returns `work(monitor)`. `work` must touch no Python object.
  template <typename Work>
  auto run(const Work& work) {
    const nb::gil_scoped_release released;
    return work(monitor());
  }

 private:
  Monitor monitor();
  void warn(std::string_view line);
  /// Passes on what `display_` has written.
  void show();
  /// Also runs Python's signal handlers. Only reports of progress call it, since there training
  /// saves its state before it stops.
  void check_in();

  nb::object stream_ = nb::none();
  std::ostringstream unshown_;
  Monitor display_;
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
};

}  // namespace cosen::python
