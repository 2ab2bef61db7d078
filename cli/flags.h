/// Binds each group of the library's options to command-line flags.
#pragma once

#include "cosen/options.h"

namespace CLI {
class App;
}

namespace cosen::cli {

/// What `inspect` takes beside its data.
struct InspectOptions {
  DataOptions data;
  int threads = 0;
};

/// A flag that one of these adds is also a keyword in Python.
void add_flags(CLI::App& command, InspectOptions& options);
void add_flags(CLI::App& command, TrainOptions& options);
void add_flags(CLI::App& command, CompareOptions& options);
void add_flags(CLI::App& command, EvaluateOptions& options);
void add_flags(CLI::App& command, GoalOptions& options);

void add_threads_flag(CLI::App& command, int& threads);

}  // namespace cosen::cli
