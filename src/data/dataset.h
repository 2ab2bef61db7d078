#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "core/types.h"
#include "cosen/inspection.h"
#include "cosen/monitor.h"
#include "data/pixels.h"
#include "data/preprocessing.h"
#include "data/sample.h"

namespace cosen {

/// The readable images of a listing, decoded, with copies found and leaks stopped.
struct Dataset {
  /// First the classes that a model answers with, then those that are only held out or are empty.
  std::vector<std::string> class_names;
  std::size_t trained_classes = 0;

  // One entry for each image.
  std::vector<std::string> names;
  std::vector<ClassId> labels;
  std::vector<Part> parts;
  /// Images with the same number belong in one split: they share a group, or are copies.
  std::vector<int> groups;
  Images images;
  /// In place of `images`, if `preprocessing` is for feature vectors.
  Rows vectors;

  Preprocessing preprocessing;
  /// The sets of images that show one picture.
  std::vector<Indices> copies;
  /// Why each image in `Part::leaked` is there.
  std::vector<Inspection::Leak> leaks;
  /// These are in none of the lists above.
  std::vector<Inspection::Unreadable> unreadable;

  /// The positions of one part's images, ascending.
  Indices in(Part part) const;
};

/// What the training images are like. Held-out ones have no say in the preprocessing, unless there
/// are no others.
Survey survey_listing(const Listing& listing, const std::optional<Region>& crop);

/// Decodes a listing. Unreadable images are named through `monitor` and left out.
///
/// An image that is a copy of one in a later part, or shares a group with one, moves to
/// `Part::leaked`; labels play no role in that. The trained classes are those with training images,
/// in `class_order`, unless a model's are given as `model_classes`.
Dataset load_dataset(const Listing& listing, const Preprocessing& preprocessing,
                     const Monitor& monitor, std::span<const std::string> model_classes = {});

/// Fails, with the likely cause, unless at least two classes have training images.
void require_trainable(const Dataset& data);

/// Fails if there are test images and none is of a trained class, so that nothing can be measured.
void require_known_test_class(const Dataset& data);

}  // namespace cosen
