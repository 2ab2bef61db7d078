#pragma once

#include <optional>

#include "engine/engine.h"
#include "model/classifier.h"

namespace cosen {

/// Shows which parts of an image spoke for a class (Zhou et al., 2016): the head is applied to each
/// position of the last feature map, instead of to their mean.
class ActivationMaps {
 public:
  explicit ActivationMaps(const Classifier& classifier);

  /// The map for a batch of one image. It is empty if the network does not end in a global mean.
  Rows of(const ImageBatch& image, ClassId label);

 private:
  Shape map_;
  std::optional<Engine> body_;
  std::optional<Engine> head_;
};

}  // namespace cosen
