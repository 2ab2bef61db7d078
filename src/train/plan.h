/// What to train, chosen from the size and shape of the data and the time allowed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cosen/options.h"
#include "data/pixels.h"
#include "model/pretrained.h"
#include "train/recipe.h"

namespace cosen {

/// What is known of the data before it is decoded.
struct Workload {
  Survey pictures;
  std::size_t training_images = 0;
  std::size_t all_images = 0;
  int classes = 0;
};

struct Plan {
  /// Its last layer is for `Workload::classes` classes.
  Network network;
  /// The size of the decoded images. The engine enlarges them if the network wants more.
  Shape decoded;
  /// Under `Start::head` the network is frozen, and a head learns from its features.
  Start start = Start::scratch;
  /// The layers ahead of this one keep their starting weights.
  int first_layer = 0;
  Recipe recipe;
  /// Whether a network that starts from scratch has the time to learn its images by heart.
  bool is_long = false;
};

/// Whether `--weights` names a file or a run, as opposed to "imagenet", "none" or nothing.
bool names_a_file(const std::string& weights);

/// Muon's work in a step grows with the weights, however few the images. It is slight only for the
/// small networks, and in a batch of some size. A size of 0 stands for the default.
bool muon_pays(const Plan& plan, int batch_size);

/// `given` is what `--weights` named, if it `names_a_file`. Unless `options.time` is set, the plan
/// does not depend on the machine.
Plan make_plan(const Workload& workload, const PlanOptions& options,
               const std::optional<StartingPoint>& given);

/// A head alone, for feature vectors of `length` numbers. `workload.pictures` is not read.
Plan make_vector_plan(const Workload& workload, int length, const PlanOptions& options);

/// Such as "resnet18 at 128 x 128 pixels, fine-tuned from layer2 on, for 14 epochs".
std::string describe(const Plan& plan);

}  // namespace cosen
