/// A network run by the plainest loops, in double precision: what the engine is checked against.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "nn/weights.h"

namespace cosen {

using PlainWeights = std::map<std::string, std::vector<double>>;

/// A batch of feature maps, channels innermost.
struct PlainMaps {
  int images = 0;
  Shape shape;
  std::vector<double> values = std::vector<double>(images * shape.size());

  std::size_t index(int n, int y, int x, int c) const {
    return ((n * shape.height + y) * shape.width + x) * shape.channels + c;
  }
};

/// Layers from `first_learning` on use the batch's statistics. Dropout does nothing.
PlainMaps run_plainly(const Network& network, const PlainWeights& weights, const PlainMaps& input,
                      int first_learning);

}  // namespace cosen
