#pragma once

#include "costs/method.h"

namespace cosen {

/// `size` samples in random order, of which each group gets a part in proportion to its size to the
/// given `power`. A sample repeats only once all of its group have been drawn.
Indices draw_flattened(std::vector<Indices> groups, std::size_t size, double power, Random& random);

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
