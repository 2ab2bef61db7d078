/// Ctrl-C, or a scheduler's SIGTERM, stops a run between two steps, where it can be saved.
#pragma once

#include "cosen/monitor.h"

namespace cosen::cli {

struct Interruption {
  int signal = 0;

  /// By that signal, so that a shell stops its script too.
  void end_the_program() const;
};

/// From now on, the first such signal makes the result's next report of progress throw an
/// `Interruption`. A second one ends the program at once.
Monitor interruptible(Monitor monitor);

}  // namespace cosen::cli
