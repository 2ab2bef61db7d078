#include "flags.h"

#include <CLI/CLI.hpp>
#include <map>
#include <string>

namespace cosen::cli {
namespace {

/// Adds flags under one heading of the help.
class Group {
 public:
  Group(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  template <typename Value>
  CLI::Option* add(const std::string& flag, const std::string& value_name, Value& value,
                   const std::string& help) const {
    return command_.add_option(flag, value, help)->option_text(value_name)->group(heading_);
  }

  /// A flag whose value goes to `parse`, each time that it is given.
  void add_parsed(const std::string& flag, const std::string& value_name,
                  const std::function<void(const std::string&)>& parse,
                  const std::string& help) const {
    command_.add_option(flag, help)
        ->each(parse)
        ->take_all()
        ->option_text(value_name)
        ->group(heading_);
  }

  void add_switch(const std::string& flag, bool& value, const std::string& help) const {
    command_.add_flag(flag, value, help)->option_text(" ")->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

double to_number(const std::string& text, const std::string& expected) {
  double number = 0;
  if (!CLI::detail::lexical_cast(text, number)) throw CLI::ValidationError(expected);
  return number;
}

double to_seconds(const std::string& text) {
  const std::string expected = '"' + text + "\" is not a time such as 90s, 10m or 1.5h.";
  const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}};
  if (text.empty() || !units.contains(text.back())) throw CLI::ValidationError(expected);
  const double seconds =
      to_number(text.substr(0, text.size() - 1), expected) * units.at(text.back());
  if (seconds <= 0) throw CLI::ValidationError(expected);
  return seconds;
}

void add_floor(const std::string& text, GoalOptions& options) {
  const std::string expected =
      '"' + text + "\" is not a class and a recall, such as melanoma=0.95.";
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos) throw CLI::ValidationError(expected);
  options.min_recall[text.substr(0, equals)] = to_number(text.substr(equals + 1), expected);
}

void add_plan_flags(CLI::App& command, PlanOptions& options) {
  const Group plan(command, "Plan (chosen from the data unless given)");
  plan.add_parsed(
      "--time", "TIME", [&](const std::string& text) { options.time = to_seconds(text); },
      "Wall time for the whole run, such as 90s, 10m or 2h");
  plan.add("--epochs", "N", options.epochs, "Passes over the training images")
      ->check(CLI::PositiveNumber);
  plan.add("--model", "NAME", options.model,
           "compact, wide, resnet32, resnet18, resnet34, resnet50 or vgg16");
  plan.add("--weights", "FROM", options.weights,
           "imagenet, none, a timm safetensors file or an earlier run");
  plan.add("--freeze", "STAGE", options.freeze,
           "Keep weights up to here: none, all, or such as layer2");
  plan.add("--image-size", "PIXELS", options.image_size,
           "The side of the square that the network sees");
  plan.add("--augment", "LIST", options.augment,
           "auto, none, or from mirror,flip,transpose,shift,zoom,colour,mix,distort");
  plan.add("--batch-size", "N", options.batch_size, "Images in one step");
  plan.add("--optimiser,--optimizer", "NAME", options.optimiser, "sgd, adamw or muon");
  plan.add("--learning-rate", "RATE", options.learning_rate, "The schedule's peak");
  plan.add("--weight-decay", "RATE", options.weight_decay,
           "For dense weights, and filters unless Muon turns them");
}

void add_method_flags(CLI::App& command, MethodOptions& options) {
  const Group method(command, "Method");
  method.add("--loss", "NAME", options.loss, "ce (default), mse or hinge");
  method.add("--rule", "NAME", options.rule,
             "How outputs become answers: auto, argmax, bayes or fitted");
  method.add("--step", "SHARE", options.step,
             "How far costs move to their target each epoch (0.5)");
  method.add("--margin", "WEIGHT", options.margin,
             "cosen: extra margin between classes that mix (0)");
  method.add("--decay", "FACTOR", options.decay,
             "cosen-paper: cuts the step when error rises (0.01)");
  method.add("--separability-mean", "X", options.separability.mean,
             "cosen-paper: of the first Gaussian (1)");
  method.add("--separability-deviation", "X", options.separability.deviation, "Likewise (1)");
  method.add("--confusion-mean", "X", options.confusion.mean,
             "cosen-paper: of the second Gaussian (1)");
  method.add("--confusion-deviation", "X", options.confusion.deviation, "Likewise (1)");
}

void add_label_flags(CLI::App& command, DataOptions& options) {
  const Group data(command, "Data");
  data.add("--group-by", "HOW", options.group_by,
           "What marks one patient or part: subfolder, none, or a file-name pattern");
  data.add("--path-column", "NAME", options.path_column, "A list's column of image files");
  data.add("--label-column", "NAME", options.label_column, "A list's column of classes");
  data.add("--group-column", "NAME", options.group_column, "A list's column of groups");
  data.add("--split-column", "NAME", options.split_column, "A list's column of train, val or test");
}

void add_data_flags(CLI::App& command, DataOptions& options) {
  const Group data(command, "Data");
  data.add("--val", "DATA", options.val, "Images to learn the costs and the decision rule from");
  data.add("--test", "DATA", options.test, "Images to measure on, and for nothing else");
  data.add("--crop", "L,T,W,H", options.crop, "The region of interest in pixels, or none");
  data.add("--imbalance", "CUT", options.imbalance,
           "Cut the training set: 100, 100:shuffled, odd=0.1, even=0.1");
  add_label_flags(command, options);
}

void add_goal_flags(CLI::App& command, GoalOptions& options) {
  const Group goal(command, "Goal");
  goal.add("--objective", "NAME", options.objective,
           "balanced, worst-class, f1, g-mean or accuracy");
  goal.add("--costs", "FILE", options.costs,
           "A table of what each mistake costs; rows are true classes");
  goal.add_parsed(
      "--min-recall", "CLASS=RECALL", [&](const std::string& text) { add_floor(text, options); },
      "A floor for one class's recall; can be repeated");
  goal.add("--confidence", "CHANCE", options.confidence, "How surely each floor must hold (0.9)");
  goal.add("--shares", "SHARES", options.shares,
           "Class shares in use: equal, training, or a=0.9,b=0.1");
  goal.add("--unsure", "SHARE", options.unsure,
           "The share of images to mark for a person to see (0.1)");
}

void add_output_flags(CLI::App& command, OutputOptions& options) {
  const Group output(command, "Output");
  output.add("--out", "DIR", options.out, "Where results go (a new folder under runs/)");
  output.add_switch("--overwrite", options.overwrite, "Replace an earlier run there");
  output.add_switch("--no-pictures{false}", options.pictures,
                    "Keep images and their names out of the report");
}

/// All of `options` but the method's name.
void add_training_flags(CLI::App& command, TrainOptions& options) {
  Group(command, "Options").add("--seed", "N", options.seed, "Decides every random choice (0)");
  add_threads_flag(command, options.threads);
  add_goal_flags(command, options.goal);
  add_output_flags(command, options.output);
  add_data_flags(command, options.data);
  add_plan_flags(command, options.plan);
  add_method_flags(command, options.method);
}

}  // namespace

void add_threads_flag(CLI::App& command, int& threads) {
  Group(command, "Options").add("--threads", "N", threads, "How many cores to use (all)");
}

void add_flags(CLI::App& command, GoalOptions& options) { add_goal_flags(command, options); }

void add_flags(CLI::App& command, InspectOptions& options) {
  add_threads_flag(command, options.threads);
  add_data_flags(command, options.data);
}

void add_flags(CLI::App& command, TrainOptions& options) {
  add_training_flags(command, options);
  command
      .add_option("--method", options.method.method,
                  "cosen (default), cosen-paper, ce, logit-adjust, or another rival")
      ->option_text("NAME")
      ->group("Method");
  command.add_flag("--resume", options.resume, "Go on from where the run was interrupted")
      ->group("Output");
}

void add_flags(CLI::App& command, CompareOptions& options) {
  command
      .add_option("--methods", options.methods,
                  "Measured against the first (cosen,logit-adjust,ce)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("LIST");
  command.add_option("--seeds", options.seeds, "Runs of each method (3)")->option_text("N");
  add_training_flags(command, options);
}

void add_flags(CLI::App& command, EvaluateOptions& options) {
  add_threads_flag(command, options.threads);
  add_output_flags(command, options.output);
  add_label_flags(command, options.data);
}

}  // namespace cosen::cli
