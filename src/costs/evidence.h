#pragma once

#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/types.h"
#include "costs/goal.h"

namespace cosen {

/// What a network makes of images that it has not trained on. Some classes may have none.
struct Evidence {
  Rows outputs;
  /// The last layer's input. Needed only when the method asks for it.
  Rows features;
  std::vector<ClassId> labels;

  bool empty() const { return labels.empty(); }
};

/// The positions of each class's samples.
std::vector<Indices> group_by_class(std::span<const ClassId> labels, int classes);

/// At most `most` of `indices`, evenly spaced.
Indices spread(const Indices& indices, std::size_t most);

/// The labels and about `most_outputs` numbers of the outputs. Only the largest classes lose
/// samples, and a class with a recall floor keeps enough for any floor.
Evidence thin(const Evidence& evidence, const Goal& goal, std::size_t most_outputs);

/// A size for `thin` at which a fit before every epoch takes little of that epoch's time.
constexpr std::size_t outputs_per_epoch = 200'000;

/// Entry (p, q) is the share of class p's samples whose largest output is q. A class without
/// samples has a row of zeros.
Matrix confusion_rates(const Evidence& evidence, int classes);

}  // namespace cosen
