#pragma once

#include <functional>
#include <string_view>

namespace cosen {

/// How a long job keeps its caller informed. Calls come from the caller's own thread, and one that
/// throws stops the job. The default says nothing.
struct Monitor {
  /// A line about what was found, chosen or finished.
  std::function<void(std::string_view)> note = [](std::string_view) {};
  /// A line about something that puts the result in doubt.
  std::function<void(std::string_view)> warn = [](std::string_view) {};
  /// How much of a task is done, from 0 to 1. Called often.
  std::function<void(std::string_view task, double done)> progress = [](std::string_view, double) {
  };
};

}  // namespace cosen
