// A class is symmetric under a change if its images and their changed versions come from one
// distribution. Then the difference between an image's description and that of its changed version
// points in no particular direction. In a class such as "b", all those differences agree.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "data/invariance.h"

namespace cosen {
namespace {

using Description = Eigen::VectorXf;

/// Where things are: a thumbnail of this side.
constexpr int layout_side = 8;

/// What shapes there are, wherever they lie: a histogram of 3 x 3 black-and-white patterns.
constexpr Shape pattern_shape{3, 3, 1};
constexpr int pattern_count = 1 << 9;
constexpr int smallest_scale = 7;

/// Each pattern counts by the square of its contrast, so that noise and shading count for little.
Description count_patterns(const Glimpse& grey) {
  Description counts = Description::Zero(pattern_count);
  const int side = grey.shape.width;
  for (int y = 0; y + 2 < side; ++y) {
    for (int x = 0; x + 2 < side; ++x) {
      std::array<float, 9> patch{};
      float low = 255;
      float high = 0;
#pragma GCC unroll 9
      for (int i = 0; i < 9; ++i) {
        patch[i] = grey.values[(y + i / 3) * side + x + i % 3];
        low = std::min(low, patch[i]);
        high = std::max(high, patch[i]);
      }
      int pattern = 0;
#pragma GCC unroll 9
      for (int i = 0; i < 9; ++i) pattern |= static_cast<int>(2 * patch[i] > low + high) << i;
      counts[pattern] += (high - low) * (high - low);
    }
  }
  return counts.cwiseSqrt();
}

/// The layout, and then the patterns at each scale. Each is judged alone, so that one which says
/// nothing cannot drown one which does.
std::vector<Description> descriptions_of(const Glimpse& image) {
  const std::vector<float> layout = image.resized(layout_side).values;
  std::vector<Description> descriptions{Description::Map(layout.data(), std::ssize(layout))};
  for (Glimpse grey = image.in_grey(); grey.shape.width >= smallest_scale;
       grey = grey.resized(grey.shape.width / 2)) {
    descriptions.push_back(count_patterns(grey));
  }
  return descriptions;
}

/// A changed image's description is the image's own, reordered. These give the order.
std::vector<int> layout_order(Orientation change, int channels) {
  const Shape shape{layout_side, layout_side, channels};
  std::vector<int> order;
  for (int i = 0; i < layout_side * layout_side; ++i) {
    const auto from =
        static_cast<int>(stored_pixel(change, shape, i % layout_side, i / layout_side));
    for (int c = 0; c < channels; ++c) order.push_back(from * channels + c);
  }
  return order;
}

std::vector<int> pattern_order(Orientation change) {
  std::vector<int> order(pattern_count);
  for (int pattern = 0; pattern < pattern_count; ++pattern) {
    for (int i = 0; i < 9; ++i) {
      order[pattern] |= ((pattern >> i) & 1) << stored_pixel(change, pattern_shape, i % 3, i / 3);
    }
  }
  return order;
}

/// How well the directions of some differences agree.
struct Agreement {
  /// The mean cosine between two of them.
  double cosine = 0;
  /// How much more often one points the way of the others than the opposite way: from -1 to 1.
  double majority = 0;
};

Agreement agreement(std::span<const std::vector<Description>> images, std::size_t kind,
                    const std::vector<int>& order) {
  // Smaller differences are rounding: the image is itself symmetric.
  constexpr float rounding = 1e-3f;
  std::vector<Description> directions;
  Description sum = Description::Zero(std::ssize(order));
  for (const auto& descriptions : images) {
    const Description& original = descriptions[kind];
    Description difference(original.size());
    for (int i = 0; i < original.size(); ++i) difference[i] = original[i] - original[order[i]];
    if (difference.norm() > rounding * original.norm()) {
      sum += directions.emplace_back(difference.normalized());
    }
  }
  Agreement result;
  const auto count = static_cast<double>(images.size());
  for (const Description& direction : directions) {
    const double with_others = direction.dot(sum) - 1;
    result.cosine += with_others / (count * (count - 1));
    if (std::abs(with_others) > rounding) result.majority += std::copysign(1 / count, with_others);
  }
  return result;
}

/// Either the changed images can be picked out nearly every time, or, where they are too few to
/// show that, they differ from the real ones in much the same way.
/// Among many classes, chance alone makes some small one look lopsided, so each must show more.
bool is_lopsided(Agreement found, std::size_t images, std::size_t classes) {
  const double chance = std::max(std::log10(classes), 1.0) / static_cast<double>(images);
  return found.majority > 0.6 + 1.5 * std::sqrt(chance) || found.cosine > 0.2 + 1.2 * chance;
}

/// The mean cosine over the pairs of images within all classes together.
struct Leaning {
  double cosines = 0;
  double pairs = 0;

  void add(Agreement found, std::size_t images) {
    const auto own_pairs = static_cast<double>(images * (images - 1));
    cosines += found.cosine * own_pairs;
    pairs += own_pairs;
  }

  /// Up and down differ only faintly in any one class of everyday photos, but they do in all. Such
  /// photos reach 0.06 to 0.1, and dermoscopy 0.03.
  bool shows_gravity() const { return cosines > 0.04 * pairs + std::sqrt(pairs); }
};

}  // namespace

std::vector<bool> symmetries(std::span<const Glimpses> classes,
                             std::span<const Orientation> changes) {
  const auto described = measure_all(classes, descriptions_of);
  std::vector<bool> symmetric;
  for (const Orientation change : changes) {
    const auto layout = layout_order(change, classes[0][0].shape.channels);
    const auto patterns = pattern_order(change);
    bool lopsided = false;
    for (std::size_t kind = 0; kind < described[0][0].size(); ++kind) {
      Leaning leaning;
      for (const auto& images : described) {
        if (images.size() < 2) continue;
        const Agreement found = agreement(images, kind, kind == 0 ? layout : patterns);
        lopsided = lopsided || is_lopsided(found, images.size(), classes.size());
        leaning.add(found, images.size());
      }
      lopsided = lopsided || (change.flipped && leaning.shows_gravity());
    }
    symmetric.push_back(!lopsided);
  }
  return symmetric;
}

}  // namespace cosen
