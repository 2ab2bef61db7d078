// A mark is a spot that stands out from the mean image further than anything does in a class that
// looks much the same otherwise. If nearly all of a class's images have one, it may be what makes
// the class, and a border cannot be spared if it often holds an image's only mark.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "data/invariance.h"
#include "data/quantile.h"

namespace cosen {
namespace {

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A class is compared with this many others, the nearest.
constexpr std::size_t border_rival_count = 2;

constexpr double share_marked = 0.8;
constexpr double bearable_share_lost = 0.1;

/// The highest value of one kind of mark, within a border and inside it.
struct Peaks {
  float border = 0;
  float inside = 0;
};

/// By margin, then by kind of mark.
using ImagePeaks = std::vector<std::vector<Peaks>>;

Plane channel_of(const Glimpse& image, int channel) {
  const int side = image.shape.width;
  Plane plane(side, side);
  for (Eigen::Index i = 0; i < plane.size(); ++i) {
    plane.data()[i] = image.values[i * image.shape.channels + channel];
  }
  return plane;
}

/// The median of some of the values: the level that lighting adds to the whole image.
float ground_of(const Plane& plane) {
  constexpr Eigen::Index enough = 250;
  std::vector<float> values;
  for (Eigen::Index i = 0; i < plane.size(); i += plane.size() / enough + 1) {
    values.push_back(plane.data()[i]);
  }
  return median(values);
}

/// How much each pixel stands out in each way: lighter or darker in a channel, or as an edge.
std::vector<Plane> marks_of(Glimpse image, const Glimpse& mean) {
  for (std::size_t i = 0; i < image.values.size(); ++i) image.values[i] -= mean.values[i];
  std::vector<Plane> marks;
  for (int c = 0; c < image.shape.channels; ++c) {
    const Plane channel = channel_of(image, c);
    const float ground = ground_of(channel);
    marks.emplace_back(channel - ground);
    marks.emplace_back(ground - channel);
  }
  const Plane grey = channel_of(image.in_grey(), 0);
  const Eigen::Index inner = grey.rows() - 1;
  Plane& edges = marks.emplace_back(Plane::Zero(grey.rows(), grey.cols()));
  edges.topLeftCorner(inner, inner) =
      (grey.topLeftCorner(inner, inner) - grey.bottomRightCorner(inner, inner)).abs() +
      (grey.topRightCorner(inner, inner) - grey.bottomLeftCorner(inner, inner)).abs();
  return marks;
}

Peaks peaks_of(const Plane& mark, float margin) {
  const Eigen::Index side = mark.rows();
  // The border takes in the first pixel that stays, since a sliver of a mark is as good as none.
  const auto band = static_cast<Eigen::Index>(margin * static_cast<float>(side)) + 1;
  return {std::max({mark.topRows(band).maxCoeff(), mark.bottomRows(band).maxCoeff(),
                    mark.leftCols(band).maxCoeff(), mark.rightCols(band).maxCoeff()}),
          mark.block(band, band, side - 2 * band, side - 2 * band).maxCoeff()};
}

/// The level that a class stays below, with more slack the fewer images there are to go by.
float usual_level(std::span<const Peaks> images, float Peaks::* part, std::size_t fewest) {
  constexpr float noise = 4;
  std::vector<float> values;
  for (const Peaks& peaks : images) values.push_back(peaks.*part);
  const float slack = 1.1f + 2 / static_cast<float>(fewest);
  return slack * std::max(quantile(values, 0.9), 0.0f) + noise;
}

bool needs_border(std::span<const Peaks> images, std::span<const Peaks> rival) {
  const std::size_t fewest = std::min(images.size(), rival.size());
  const float usual_inside = usual_level(rival, &Peaks::inside, fewest);
  const float usual_border = usual_level(rival, &Peaks::border, fewest);
  double inside = 0;
  double only_in_border = 0;
  for (const Peaks& peaks : images) {
    if (peaks.inside > usual_inside) {
      ++inside;
    } else if (peaks.border > usual_border) {
      ++only_in_border;
    }
  }
  const auto count = static_cast<double>(images.size());
  return inside + only_in_border >= share_marked * count &&
         only_in_border > bearable_share_lost * count;
}

bool holds_a_class(std::span<const std::vector<Peaks>> classes, std::span<const Indices> nearest) {
  for (std::size_t c = 0; c < classes.size(); ++c) {
    for (const std::size_t rival : nearest[c]) {
      if (needs_border(classes[c], classes[rival])) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<bool> border_is_spare(std::span<const Glimpses> classes,
                                  std::span<const float> margins) {
  Glimpses means;
  for (const Glimpses& images : classes) means.push_back(mean_of(images));
  const Glimpse mean = mean_of(means);
  const std::vector<Indices> nearest = nearest_classes(classes, border_rival_count);
  const auto measured = measure_all(classes, [&](const Glimpse& image) {
    ImagePeaks peaks(margins.size());
    for (const Plane& mark : marks_of(image, mean)) {
      for (std::size_t m = 0; m < margins.size(); ++m)
        peaks[m].push_back(peaks_of(mark, margins[m]));
    }
    return peaks;
  });

  std::vector<bool> spare(margins.size(), true);
  for (std::size_t m = 0; m < margins.size(); ++m) {
    for (std::size_t kind = 0; kind < measured[0][0][m].size(); ++kind) {
      std::vector<std::vector<Peaks>> peaks(classes.size());
      for (std::size_t c = 0; c < classes.size(); ++c) {
        for (const ImagePeaks& image : measured[c]) peaks[c].push_back(image[m][kind]);
      }
      if (holds_a_class(peaks, nearest)) spare[m] = false;
    }
  }
  return spare;
}

}  // namespace cosen
