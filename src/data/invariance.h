#pragma once

// Which changes to an image leave its class intact, judged from a sample of every class.
//
// Training a network with and without each change would answer better, but takes minutes. These
// tests take a fraction of a second, and look at the size of an effect, not at its significance:
// with enough images, every class is slightly lopsided.

#include <span>
#include <vector>

#include "core/parallel.h"
#include "core/types.h"
#include "data/picture.h"

namespace cosen {

/// An image stretched to a small square, with values from 0 to 255.
struct Glimpse {
  Shape shape;
  std::vector<float> values;

  Glimpse resized(int side) const;
  Glimpse in_grey() const;
};

/// Some images of one class.
using Glimpses = std::vector<Glimpse>;

/// The mean of some images.
Glimpse mean_of(const Glimpses& images);

/// For each class, the `count` others whose mean images are most like its own.
std::vector<Indices> nearest_classes(std::span<const Glimpses> classes, std::size_t count);

/// For each of `changes`, whether no class's changed images can be told from its real ones.
std::vector<bool> symmetries(std::span<const Glimpses> classes,
                             std::span<const Orientation> changes);

/// Whether a move by this share of the side would keep the classes apart, for each of `shifts`.
/// It would not if position is what tells them apart.
std::vector<bool> position_is_free(std::span<const Glimpses> classes,
                                   std::span<const float> shifts);

/// Whether a border of this share of the side can be lost, for each of `margins`. It cannot if it
/// often holds the one mark that sets a class apart.
std::vector<bool> border_is_spare(std::span<const Glimpses> classes,
                                  std::span<const float> margins);

/// The relative change of size that is small beside the variation within every class.
float harmless_zoom(std::span<const Glimpses> classes);

/// The relative change of colour that is small beside the variation within every class, and beside
/// the difference between any two.
float harmless_colour(std::span<const Glimpses> classes);

/// Whether brightness, contrast and tint all vary widely within most classes, as they do in colour
/// photos of the world at large. Pictures from a rig or an instrument vary less, and their exact
/// levels may well be what makes the class.
bool are_snapshots(std::span<const Glimpses> classes);

/// `measure` of each member of each class, computed in parallel.
template <typename Classes, typename Measure>
auto measure_all(const Classes& classes, const Measure& measure) {
  std::vector<std::vector<decltype(measure(classes[0][0]))>> results(classes.size());
  std::vector<std::pair<std::size_t, std::size_t>> members;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    results[c].resize(classes[c].size());
    for (std::size_t i = 0; i < classes[c].size(); ++i) members.emplace_back(c, i);
  }
  parallel_for(members.size(), [&](std::size_t member) {
    const auto [c, i] = members[member];
    results[c][i] = measure(classes[c][i]);
  });
  return results;
}

}  // namespace cosen
