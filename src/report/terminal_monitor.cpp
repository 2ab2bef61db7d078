#include "cosen/terminal_monitor.h"

#include <fmt/format.h>

#include <memory>
#include <ostream>
#include <string>
#include <utility>

#include "cosen/printable.h"
#include "report/text_table.h"
#include "report/wording.h"

namespace cosen {
namespace {

using namespace std::chrono_literals;

constexpr auto between_redraws = 100ms;
constexpr auto between_log_lines = 15s;
/// A rate taken over less time than this says little about the time left.
constexpr auto shortest_timing = 1s;
/// Together with the figures these stay within 80 columns: a line that wraps cannot be redrawn.
constexpr int task_columns = 30;
constexpr int bar_columns = 22;
constexpr std::string_view erase_line = "\r\x1b[K";

class Display {
 public:
  Display(std::ostream& stream, bool is_terminal, Clock now)
      : stream_(stream), is_terminal_(is_terminal), now_(std::move(now)), last_shown_(now_()) {}
  ~Display() { draw_bar(""); }
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;

  void write_line(std::string_view line) {
    stream_ << fmt::format("{}{}\n{}", bar_.empty() ? "" : erase_line, printable(line), bar_)
            << std::flush;
  }

  void progress(std::string_view task, double done) {
    const Time now = now_();
    if (task != task_ || done < done_) {
      task_ = task;
      started_ = now;
      done_at_start_ = done;
    }
    done_ = done;
    if (done >= 1) {
      draw_bar("");
    } else if (now - last_shown_ >= (is_terminal_ ? between_redraws : between_log_lines)) {
      last_shown_ = now;
      show_progress();
    }
  }

 private:
  using Time = std::chrono::steady_clock::time_point;

  void show_progress() {
    const std::string figures = fmt::format("{}%{}", static_cast<int>(100 * done_), time_left());
    if (is_terminal_) {
      draw_bar(fmt::format("{} ▕{}▏ {}", shortened(printable(task_), task_columns),
                           text_bar(done_, bar_columns), figures));
    } else {
      write_line(fmt::format("{}: {}", task_, figures));
    }
  }

  std::string time_left() const {
    const std::chrono::duration<double> elapsed = last_shown_ - started_;
    if (elapsed < shortest_timing || done_ <= done_at_start_) return {};
    return fmt::format(", {} left",
                       duration(elapsed.count() * (1 - done_) / (done_ - done_at_start_)));
  }

  void draw_bar(std::string bar) {
    if (bar == bar_) return;
    bar_ = std::move(bar);
    stream_ << erase_line << bar_ << std::flush;
  }

  std::ostream& stream_;
  bool is_terminal_;
  Clock now_;
  Time last_shown_;
  /// What stands on the terminal's last line.
  std::string bar_;

  std::string task_;
  Time started_;
  double done_at_start_ = 0;
  double done_ = 0;
};

}  // namespace

Monitor terminal_monitor(std::ostream& stream, bool is_terminal, Clock now) {
  const auto display = std::make_shared<Display>(stream, is_terminal, std::move(now));
  return {
      .note = [display](std::string_view line) { display->write_line(line); },
      .warn = [display](
                  std::string_view line) { display->write_line(fmt::format("Warning: {}", line)); },
      .progress = [display](std::string_view task, double done) { display->progress(task, done); },
  };
}

}  // namespace cosen
