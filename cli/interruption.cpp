#include "interruption.h"

#include <atomic>
#include <csignal>
#include <iostream>

namespace cosen::cli {
namespace {

std::atomic<int> received = 0;

void take_note(int signal) {
  received = signal;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void Interruption::end_the_program() const {
  std::cerr << "Interrupted. To continue, give the same command with --resume.\n";
  std::raise(signal);
}

Monitor interruptible(Monitor monitor) {
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell makes the jobs that it runs in the background deaf to Ctrl-C.
    if (std::signal(signal, take_note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  monitor.progress = [show = monitor.progress](std::string_view task, double done) {
    if (received != 0) throw Interruption{received};
    show(task, done);
  };
  return monitor;
}

}  // namespace cosen::cli
