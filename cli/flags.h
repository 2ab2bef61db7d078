/// Binds each group of the library's options to command-line flags.
#pragma once

#include "cosen/options.h"

namespace CLI {
class App;
}

namespace cosen::cli {

/// The flags that say how a list is read and what a group is.
void add_label_flags(CLI::App& command, DataOptions& options);
/// Those, and the flags that add, cut or crop images.
void add_data_flags(CLI::App& command, DataOptions& options);
void add_goal_flags(CLI::App& command, GoalOptions& options);
void add_output_flags(CLI::App& command, OutputOptions& options);
void add_threads_flag(CLI::App& command, int& threads);
/// All of `options` but the method's name.
void add_training_flags(CLI::App& command, TrainOptions& options);

}  // namespace cosen::cli
