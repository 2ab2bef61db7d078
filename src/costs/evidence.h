#pragma once

#include <vector>

#include "core/matrix.h"
#include "core/types.h"

namespace cosen {

/// What a network makes of images that it has not trained on. Some classes may have none.
struct Evidence {
  Rows outputs;
  /// The last layer's input.
  Rows features;
  std::vector<ClassId> labels;
};

}  // namespace cosen
