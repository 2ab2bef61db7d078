#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>

#include "cosen/monitor.h"

namespace cosen {

using Clock = std::function<std::chrono::steady_clock::time_point()>;

/// A monitor that writes to `stream`, which must outlive it.
///
/// On a terminal, progress is one bar with the time left, below the notes and gone when the task
/// or the monitor ends. In a log it is a plain line now and then.
Monitor terminal_monitor(std::ostream& stream, bool is_terminal,
                         Clock now = std::chrono::steady_clock::now);

}  // namespace cosen
