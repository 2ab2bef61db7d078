/// The options of each verb. They carry the command line's names. Where a default is zero or empty,
/// cosen chooses from the data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cosen/data_options.h"
#include "cosen/goal.h"
#include "cosen/method_options.h"

namespace cosen {

/// Where results go.
struct OutputOptions {
  /// The run's folder. By default, a new one under "runs".
  std::filesystem::path out;
  /// Whether to replace an earlier run in `out`.
  bool overwrite = false;
  /// Whether to write anything at all.
  bool save = true;
  /// Whether results may hold images and name their files.
  bool pictures = true;
  /// What the report gives as the way to repeat the run.
  std::string command;
};

/// Which network is trained, and how.
struct PlanOptions {
  /// "compact", "wide", "resnet32", "resnet18", "resnet34", "resnet50" or "vgg16".
  std::string model;
  /// What to start from: "imagenet", "none", a file of timm's, or an earlier run.
  std::string weights;
  /// What keeps its starting weights: "none", "all" (but the head), or everything up to and
  /// including a stage such as "layer2".
  std::string freeze;
  /// The side of the square, in pixels, that the network sees.
  int image_size = 0;
  int epochs = 0;
  /// Seconds of wall time for the whole run. The model then depends on the machine's speed.
  double time = 0;
  int batch_size = 0;
  /// "sgd", "adamw" or "muon".
  std::string optimiser;
  /// The schedule's peak.
  double learning_rate = 0;
  std::optional<double> weight_decay;
  /// "auto", "none", or a list from "mirror,flip,transpose,shift,zoom,colour,mix,distort".
  std::string augment = "auto";
};

class MpiJob;

struct TrainOptions {
  DataOptions data;
  PlanOptions plan;
  GoalOptions goal;
  MethodOptions method;
  OutputOptions output;
  std::uint64_t seed = 0;
  /// By default, every core.
  int threads = 0;
  /// Whether `train` goes on from the checkpoint in the run's folder, if there is one. Without
  /// `output.out`, that folder is the latest under "runs" for this data.
  bool resume = false;
  /// Shares the work among the processes of `mpirun`, which must all make the same call.
  const MpiJob* job = nullptr;
};

/// `plan.time` applies to each run, and `method.method` is not read.
struct CompareOptions : TrainOptions {
  /// The others are measured against the first. "ce+fitted" is `ce` with the rule "fitted".
  std::vector<std::string> methods{"cosen", "logit-adjust", "ce"};
  /// How many runs each method gets, with seeds counting up from `seed`.
  int seeds = 3;
};

struct EvaluateOptions {
  /// Only the list's columns and the grouping are read.
  DataOptions data;
  OutputOptions output;
  int threads = 0;
};

}  // namespace cosen
