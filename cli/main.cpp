/// The command line: each verb parses its flags, calls the library and prints what comes back.
#include <glib.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "cosen/cosen.h"
#include "cosen/printable.h"
#include "flags.h"

namespace cosen::cli {
namespace {

namespace fs = std::filesystem;

/// What every verb is given.
struct Context {
  CLI::App& app;
  std::string command_line;
  Monitor monitor = terminal_monitor(std::cerr, isatty(STDERR_FILENO) != 0);
};

/// Adds a verb whose arguments live as long as it does.
template <typename Arguments>
std::pair<CLI::App&, Arguments&> add_verb(const Context& context, const std::string& name,
                                          const std::string& summary, const std::string& examples) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* verb = context.app.add_subcommand(name, summary);
  verb->footer([arguments, examples] { return "Examples:\n" + examples; });
  return {*verb, *arguments};
}

void add_data_argument(CLI::App& verb, fs::path& data) {
  verb.add_option("DATA", data, "Class folders, train/val/test folders, a CSV list, or arrays")
      ->required()
      ->option_text(" ");
}

/// A stored model, with any change of goal.
struct ModelArguments {
  fs::path run;
  GoalOptions goal;

  void add_to(CLI::App& verb) {
    verb.add_option("RUN", run, "A run's folder or its model file")->required()->option_text(" ");
    add_goal_flags(verb, goal);
  }
  Model open(const Monitor& monitor) const { return Model::load(run).with_goal(goal, monitor); }
};

void add_train(const Context& context) {
  struct Arguments {
    fs::path data;
    TrainOptions options;
  };
  const auto added = add_verb<Arguments>(context, "train", "Train a classifier and measure it",
                                         "  cosen train photos/\n"
                                         "  cosen train photos/ --objective worst-class --time 10m\n"
                                         "  cosen train photos/ --costs costs.csv\n"
                                         "  cosen train labels.csv --min-recall melanoma=0.95");
  CLI::App& verb = added.first;
  Arguments& arguments = added.second;
  add_data_argument(verb, arguments.data);
  add_training_flags(verb, arguments.options);
  verb.add_option("--method", arguments.options.method.method,
                  "cosen (default), cosen-paper, ce, logit-adjust, or another rival")
      ->option_text("NAME")
      ->group("Method");
  verb.callback([&] {
    arguments.options.output.command = context.command_line;
    std::cout << to_text(train(arguments.data, arguments.options, context.monitor).results);
  });
}

void add_evaluate(const Context& context) {
  struct Arguments {
    ModelArguments model;
    fs::path data;
    EvaluateOptions options;
  };
  const auto added = add_verb<Arguments>(context, "evaluate", "Measure a model on labelled images",
                                         "  cosen evaluate runs/photos more-photos/\n"
                                         "  cosen evaluate runs/photos more-photos/ --costs costs.csv");
  CLI::App& verb = added.first;
  Arguments& arguments = added.second;
  arguments.model.add_to(verb);
  add_data_argument(verb, arguments.data);
  add_threads_flag(verb, arguments.options.threads);
  add_output_flags(verb, arguments.options.output);
  add_label_flags(verb, arguments.options.data);
  verb.callback([&] {
    arguments.options.output.command = context.command_line;
    const Model model = arguments.model.open(context.monitor);
    std::cout << to_text(model.evaluate(arguments.data, arguments.options, context.monitor));
  });
}

struct PredictArguments {
  ModelArguments model;
  std::vector<fs::path> paths;
  std::string format = "csv";
  bool probabilities = false;
  int threads = 0;
};

void predict(const PredictArguments& arguments, Monitor monitor) {
  const Model model = arguments.model.open(monitor);
  if (isatty(STDOUT_FILENO) != 0) monitor.progress = Monitor().progress;  // the rows show it
  PredictionWriter writer(
      std::cout, arguments.format == "csv" ? PredictionFormat::csv : PredictionFormat::jsonl,
      model.classes(), {arguments.model.goal.unsure.has_value(), arguments.probabilities});
  int failed = 0;
  const auto write = [&](const Prediction& prediction) {
    writer.write(prediction);
    if (prediction.problem.empty()) return;
    monitor.warn(prediction.problem);
    ++failed;
  };
  model.predict(arguments.paths, write, arguments.threads, monitor);
  if (failed > 0) throw Error(std::to_string(failed) + " of the files could not be read.");
}

void add_predict(const Context& context) {
  const auto added = add_verb<PredictArguments>(
      context, "predict", "Classify images, as CSV on standard output",
      "  cosen predict runs/photos new/ > labels.csv\n"
      "  cosen predict runs/photos a.jpg b.jpg --probabilities\n"
      "  cosen predict runs/photos new/ --unsure 0.05 --format jsonl");
  CLI::App& verb = added.first;
  PredictArguments& arguments = added.second;
  arguments.model.add_to(verb);
  verb.add_option("PATH", arguments.paths, "Files, and folders to search")->required()->option_text(" ");
  verb.add_option("--format", arguments.format, "csv (default) or jsonl")
      ->check(CLI::IsMember({"csv", "jsonl"}))
      ->option_text("NAME");
  verb.add_flag("--probabilities", arguments.probabilities, "Add every class's probability");
  add_threads_flag(verb, arguments.threads);
  verb.callback([&] { predict(arguments, context.monitor); });
}

void add_inspect(const Context& context) {
  struct Arguments {
    fs::path data;
    DataOptions options;
    std::string format = "text";
    int threads = 0;
  };
  const auto added = add_verb<Arguments>(context, "inspect", "Show what is in the data, and what is wrong with it",
                                         "  cosen inspect photos/\n"
                                         "  cosen inspect labels.csv --format json");
  CLI::App& verb = added.first;
  Arguments& arguments = added.second;
  add_data_argument(verb, arguments.data);
  verb.add_option("--format", arguments.format, "text (default) or json")
      ->check(CLI::IsMember({"text", "json"}))
      ->option_text("NAME");
  add_threads_flag(verb, arguments.threads);
  add_data_flags(verb, arguments.options);
  verb.callback([&] {
    const Inspection found = inspect(arguments.data, arguments.options, arguments.threads, context.monitor);
    std::cout << (arguments.format == "json" ? to_json(found) : to_text(found));
  });
}

void add_compare(const Context& context) {
  struct Arguments {
    fs::path data;
    CompareOptions options;
  };
  const auto added = add_verb<Arguments>(context, "compare", "Train several methods side by side",
                                         "  cosen compare photos/\n"
                                         "  cosen compare photos/ --methods cosen,focal,ce+fitted --seeds 5");
  CLI::App& verb = added.first;
  Arguments& arguments = added.second;
  add_data_argument(verb, arguments.data);
  verb.add_option("--methods", arguments.options.methods, "Measured against the first (cosen,logit-adjust,ce)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("LIST");
  verb.add_option("--seeds", arguments.options.seeds, "Runs of each method (3)")->option_text("N");
  add_training_flags(verb, arguments.options);
  verb.callback([&] {
    arguments.options.output.command = context.command_line;
    std::cout << to_text(compare(arguments.data, arguments.options, context.monitor));
  });
}

/// The arguments as a shell would take them again.
std::string command_line(std::span<char*> arguments) {
  std::string line = "cosen";
  for (const std::string_view argument : arguments.subspan(1)) {
    const bool plain = !argument.empty() && std::ranges::all_of(argument, [](char letter) {
      return g_ascii_isalnum(letter) || std::string_view("-_./=,:+").find(letter) != std::string_view::npos;
    });
    g_autofree const char* quoted = g_shell_quote(argument.data());
    line.append(" ").append(plain ? argument : quoted);
  }
  return line;
}

int run(int argc, char** argv) {
  CLI::App app("Trains image classifiers on data where the classes that matter are rare.", "cosen");
  app.set_version_flag("--version", "cosen " + std::string(version()));
  app.require_subcommand(0, 1);
  const Context context{app, command_line({argv, static_cast<std::size_t>(argc)})};
  for (const auto add : {add_inspect, add_train, add_compare, add_evaluate, add_predict}) add(context);
  app.footer("Start with `cosen train photos/`, where each class has a folder of its own.\n"
             "`cosen train --help` lists that command's options, with examples.");
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!std::cout.flush()) throw Error("Standard output could not be written.");
  return 0;
}

}  // namespace
}  // namespace cosen::cli

int main(int argc, char** argv) {
  try {
    return cosen::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "Error: out of memory. Try a smaller --batch-size or --image-size.\n";
  } catch (const std::exception& error) {
    std::cerr << "Error: " << cosen::printable(error.what()) << '\n';
  }
  return 1;
}
