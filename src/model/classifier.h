#pragma once

#include <string>
#include <vector>

#include "core/matrix.h"
#include "costs/decider.h"
#include "data/preprocessing.h"
#include "nn/network.h"
#include "nn/weights.h"

namespace cosen {

/// Everything that training leaves behind, and all that it takes to classify a new picture.
struct Classifier {
  Network network;
  Weights weights;
  /// In the order of the network's outputs.
  std::vector<std::string> class_names;
  /// How many images of each class it was trained on.
  std::vector<int> training_counts;
  Preprocessing preprocessing;
  /// The name of the method that trained it.
  std::string method;
  /// The method's cost matrix at the end of training: a record, which predictions do not use.
  Matrix costs;
  Decider decider;
};

}  // namespace cosen
