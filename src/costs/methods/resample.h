#pragma once

#include "costs/method.h"

namespace cosen {

/// `oversample`: every class fills an equal part of each epoch, the rare ones by repeating.
class Oversample : public Method {
 public:
  using Method::Method;

  Indices draw_epoch(std::span<const ClassId> labels, Random& random) const override;

 protected:
  /// The samples to draw from, for each class that has any.
  virtual std::vector<Indices> pools(std::span<const ClassId> labels) const;

  Vector shift() const override { return Vector::Zero(classes()); }
};

}  // namespace cosen
