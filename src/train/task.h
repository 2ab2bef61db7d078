#pragma once

#include <optional>

#include "core/matrix.h"
#include "cosen/data.h"
#include "cosen/inspection.h"
#include "cosen/monitor.h"
#include "cosen/options.h"
#include "costs/goal.h"
#include "data/augment.h"
#include "data/dataset.h"
#include "train/plan.h"

namespace cosen {

/// Data and a plan, ready to be fitted: all the work that methods and seeds can share.
struct Task {
  Dataset data;
  Inspection inspection;
  /// The classes that a model will answer with, and the images that each has to learn from.
  std::vector<std::string> classes;
  std::vector<int> counts;
  Goal goal;

  Plan plan;
  AugmentationPlan augmentation;
  /// The weights to start from, unless the plan starts from scratch.
  Weights weights;
  /// Under a frozen network, a row for each image of `data`, once `add_features` has run.
  Rows features;
};

/// Fails on a method that no data could be trained with, so that a typing error costs no wait.
void check_method(const MethodOptions& options);

/// Finds, decodes and audits the images and makes the plan, telling `monitor` of both. The method
/// in `options` plays no part.
Task prepare(const Data& data, const TrainOptions& options, const Monitor& monitor);

/// The plan and the augmentation, in a sentence.
std::string describe(const Task& task);

}  // namespace cosen
