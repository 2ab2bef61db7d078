#include "commands.h"

#include <glib.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <iostream>
#include <memory>
#include <optional>

#include "cosen/cosen.h"
#include "cosen/printable.h"
#include "flags.h"
#include "interruption.h"

namespace cosen::cli {
namespace {

namespace fs = std::filesystem;

/// What every verb is given.
struct Context {
  std::string command_line;
  Monitor monitor = terminal_monitor(std::cerr, isatty(STDERR_FILENO) != 0);
};

template <typename Value>
void add_argument(CLI::App& command, const std::string& name, Value& value,
                  const std::string& help) {
  command.add_option(name, value, help)->required()->option_text(" ");
}

void add_data_argument(CLI::App& command, fs::path& data) {
  add_argument(command, "DATA", data,
               "Class folders, train/val/test folders, a CSV list, or arrays");
}

/// `format` holds the default.
void add_format_flag(CLI::App& command, std::string& format, const std::string& other) {
  command.add_option("--format", format, format + " (default) or " + other)
      ->check(CLI::IsMember(std::vector{format, other}))
      ->option_text("NAME");
}

/// A stored model, with any change of goal.
struct StoredModel {
  fs::path run;
  GoalOptions goal;

  void add_to(CLI::App& command) {
    add_argument(command, "RUN", run, "A run's folder or its model file");
    add_flags(command, goal);
  }
  Model open(const Monitor& monitor) const { return Model::load(run).with_goal(goal, monitor); }
};

struct Inspect {
  static constexpr auto name = "inspect";
  static constexpr auto summary = "Show what is in the data, and what is wrong with it";
  static constexpr std::array examples{"photos/", "labels.csv --format json"};

  fs::path data;
  InspectOptions options;
  std::string format = "text";

  void add_to(CLI::App& command) {
    add_data_argument(command, data);
    add_format_flag(command, format, "json");
    add_flags(command, options);
  }

  void run(const Context& context) const {
    const Inspection found = inspect(data, options.data, options.threads, context.monitor);
    std::cout << (format == "json" ? to_json(found) : to_text(found));
  }
};

struct Train {
  static constexpr auto name = "train";
  static constexpr auto summary = "Train a classifier and measure it";
  static constexpr std::array examples{"photos/", "photos/ --objective worst-class --time 10m",
                                       "photos/ --costs costs.csv",
                                       "labels.csv --min-recall melanoma=0.95"};

  fs::path data;
  TrainOptions options;

  void add_to(CLI::App& command) {
    add_data_argument(command, data);
    add_flags(command, options);
  }

  void run(const Context& context) {
    const MpiJob job;
    options.job = &job;
    options.output.command = context.command_line;
    const Run done = train(data, options, interruptible(context.monitor));
    if (job.is_first()) std::cout << to_text(done.results);
  }
};

struct Compare {
  static constexpr auto name = "compare";
  static constexpr auto summary = "Train several methods side by side";
  static constexpr std::array examples{"photos/",
                                       "photos/ --methods cosen,focal,ce+fitted --seeds 5"};

  fs::path data;
  CompareOptions options;

  void add_to(CLI::App& command) {
    add_data_argument(command, data);
    add_flags(command, options);
  }

  void run(const Context& context) {
    const MpiJob job;
    options.job = &job;
    options.output.command = context.command_line;
    const Comparison comparison = compare(data, options, context.monitor);
    if (job.is_first()) std::cout << to_text(comparison);
  }
};

struct Evaluate {
  static constexpr auto name = "evaluate";
  static constexpr auto summary = "Measure a model on labelled images";
  static constexpr std::array examples{"runs/photos more-photos/",
                                       "runs/photos more-photos/ --costs costs.csv"};

  StoredModel stored;
  fs::path data;
  EvaluateOptions options;

  void add_to(CLI::App& command) {
    stored.add_to(command);
    add_data_argument(command, data);
    add_flags(command, options);
  }

  void run(const Context& context) {
    options.output.command = context.command_line;
    std::cout << to_text(stored.open(context.monitor).evaluate(data, options, context.monitor));
  }
};

struct Predict {
  static constexpr auto name = "predict";
  static constexpr auto summary = "Classify images, as CSV on standard output";
  static constexpr std::array examples{"runs/photos new/ > labels.csv",
                                       "runs/photos a.jpg b.jpg --probabilities",
                                       "runs/photos new/ --unsure 0.05 --format jsonl"};

  StoredModel stored;
  std::vector<fs::path> paths;
  std::string format = "csv";
  bool probabilities = false;
  int threads = 0;

  void add_to(CLI::App& command) {
    stored.add_to(command);
    add_argument(command, "PATH", paths, "Files, and folders to search");
    add_format_flag(command, format, "jsonl");
    command.add_flag("--probabilities", probabilities, "Add every class's probability");
    add_threads_flag(command, threads);
  }

  void run(const Context& context) const {
    Monitor monitor = context.monitor;
    const Model model = stored.open(monitor);
    if (isatty(STDOUT_FILENO) != 0) monitor.progress = Monitor().progress;  // the rows show it
    std::optional<PredictionWriter> writer;  // writes no header until there is a row
    int failed = 0;
    const auto write = [&](const Prediction& prediction) {
      if (!writer) {
        writer.emplace(std::cout, format == "csv" ? PredictionFormat::csv : PredictionFormat::jsonl,
                       model.classes(),
                       PredictionColumns{stored.goal.unsure.has_value(), probabilities});
      }
      writer->write(prediction);
      if (prediction.problem.empty()) return;
      monitor.warn(prediction.problem);
      ++failed;
    };
    model.predict(paths, write, threads, monitor);
    if (failed > 0) throw Error(std::to_string(failed) + " of the files could not be read.");
  }
};

struct Export {
  static constexpr auto name = "export";
  static constexpr auto summary = "Write a model, with its decision rule, as an ONNX file";
  static constexpr std::array examples{"runs/photos --out model.onnx",
                                       "runs/photos --out model.onnx --min-recall melanoma=0.95"};

  StoredModel stored;
  fs::path out;
  bool overwrite = false;

  void add_to(CLI::App& command) {
    stored.add_to(command);
    command.add_option("--out", out, "The file to write")->required()->option_text("FILE");
    command.add_flag("--overwrite", overwrite, "Replace it if it exists");
  }

  void run(const Context& context) const {
    stored.open(context.monitor).export_onnx(out, overwrite);
    context.monitor.note("Saved as " + out.string() + ".");
  }
};

template <typename Verb>
void add_verb(CLI::App& app, const Context& context) {
  std::string footer = "Examples:";
  for (const char* example : Verb::examples) {
    footer.append("\n  cosen ").append(Verb::name).append(" ").append(example);
  }
  CLI::App& command = *app.add_subcommand(Verb::name, Verb::summary)->footer(footer);
  const auto verb = std::make_shared<Verb>();
  verb->add_to(command);
  command.callback([verb, &context] { verb->run(context); });
}

/// The arguments as a shell would take them again.
std::string command_line(std::span<const std::string> arguments) {
  std::string line = "cosen";
  for (const std::string& argument : arguments) {
    const bool plain = !argument.empty() && std::ranges::all_of(argument, [](char letter) {
      return g_ascii_isalnum(letter) || std::string_view("-_./=,:+").contains(letter);
    });
    g_autofree const char* quoted = g_shell_quote(argument.c_str());
    line.append(" ").append(plain ? argument : quoted);
  }
  return line;
}

int run_verb(const std::vector<std::string>& arguments) {
  CLI::App app("Trains image classifiers on data where the classes that matter are rare.", "cosen");
  app.set_version_flag("--version", "cosen " + std::string(version()));
  app.require_subcommand(0, 1);
  const Context context{command_line(arguments)};
  add_verb<Inspect>(app, context);
  add_verb<Train>(app, context);
  add_verb<Compare>(app, context);
  add_verb<Evaluate>(app, context);
  add_verb<Predict>(app, context);
  add_verb<Export>(app, context);
  app.footer(
      "Start with `cosen train photos/`, where each class has a folder of its own.\n"
      "`cosen train --help` lists that command's options, with examples.");
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 reads from the back
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!std::cout.flush()) throw Error("Standard output could not be written.");
  return 0;
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  try {
    return run_verb(arguments);
  } catch (const Interruption& interruption) {
    interruption.end_the_program();
  } catch (const std::bad_alloc&) {
    std::cerr << "Error: out of memory. Try a smaller --batch-size or --image-size.\n";
  } catch (const std::exception& error) {
    std::cerr << "Error: " << printable(error.what()) << '\n';
  }
  return 1;
}

}  // namespace cosen::cli
