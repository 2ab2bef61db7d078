#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "data/image_source.h"

namespace cosen {

/// What the data says an image is for. Each later part is guarded more closely than the one before.
enum class Part {
  /// Left out, since it would give away an image of a later part.
  leaked,
  train,
  validation,
  test,
};

/// One labelled image, not yet read.
struct Sample {
  ImageSource source;
  std::string label;
  /// The patient, part or burst that it belongs to. Empty if it stands alone.
  std::string group;
  /// The topmost folder within its class folder or, for a listed file, the folder that holds it.
  std::string subfolder;
  Part part = Part::train;
};

struct Listing {
  std::vector<Sample> samples;
  /// Class folders in which no image was found.
  std::vector<std::string> empty_classes;
};

inline void append(Listing& listing, Listing more) {
  std::ranges::move(more.samples, std::back_inserter(listing.samples));
  std::ranges::move(more.empty_classes, std::back_inserter(listing.empty_classes));
}

}  // namespace cosen
