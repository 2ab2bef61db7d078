#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/random.h"
#include "core/types.h"
#include "data/batch.h"
#include "data/pixels.h"

namespace cosen {

/// The random changes that training images may undergo. The default allows none.
struct AugmentationPlan {
  /// Swap left and right.
  bool mirror = false;
  /// Swap top and bottom.
  bool flip = false;
  /// Swap rows and columns. With `mirror` and `flip`, that gives every quarter turn.
  bool transpose = false;
  /// The largest move along each axis, as a share of the side.
  float shift = 0;
  /// The largest relative change of size.
  float zoom = 0;
  /// The largest relative change of brightness. Each channel changes by up to half that.
  float colour = 0;
  /// In some batches, lay each image over another, faintly or in a patch.
  bool mix = false;
  /// Tilt, stretch, recolour or invert some images, by far more than real ones vary.
  bool distort = false;

  bool operator==(const AugmentationPlan&) const = default;
};

/// The plan for a value of `--augment`: "none", a list such as "mirror,shift", or "auto" for the
/// changes that leave the classes of the `training` images intact. `labels` has one entry for each
/// of `images`. Mixing and distorting pay only in a run that `is_long`.
AugmentationPlan choose_augmentation(const Images& images, std::span<const ClassId> labels,
                                     std::span<const std::size_t> training,
                                     std::string_view option = "auto", bool is_long = false);

/// What is left of the plan at a point of training, from 0 to 1. A mixed or distorted image may
/// look like another class, so training ends on lifelike ones.
AugmentationPlan plan_at(AugmentationPlan plan, double progress);

/// The plan in a few words, such as "mirror, shift 12%", or "none".
std::string describe(const AugmentationPlan& plan);

/// One random change within the plan. Shifts are whole pixels, so that they do not blur.
Augmentation draw_augmentation(const AugmentationPlan& plan, Shape shape, Random& random);

/// The images at `indices` as they are. The batch points into `images`.
ImageBatch make_batch(const Images& images, std::span<const std::size_t> indices);

/// The images at `indices`, each with a change of its own.
ImageBatch make_batch(const Images& images, std::span<const std::size_t> indices,
                      const AugmentationPlan& plan, Random& random);

}  // namespace cosen
