#include "data/invariance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/quantile.h"
#include "data/resize.h"

namespace cosen {
namespace {

/// A uniform change of up to half a standard deviation adds 8% to a variance, which hardly blurs
/// the line between two classes.
constexpr float share_of_deviation = 0.5f;
constexpr float share_of_gap = 0.25f;
constexpr std::size_t fewest_for_a_deviation = 5;

/// The standard deviation within a class that all but a share of the classes reach. Each is taken
/// from the quartiles, so that a few odd images do not count. Zero if no class is large enough.
float deviation_reached(std::span<const std::vector<float>> classes, double share = 0) {
  constexpr float quartiles_apart = 1.35f;  // In a normal distribution.
  std::vector<float> deviations;
  for (const std::vector<float>& values : classes) {
    if (values.size() < fewest_for_a_deviation) continue;
    deviations.push_back((quantile(values, 0.75) - quantile(values, 0.25)) / quartiles_apart);
  }
  return deviations.empty() ? 0 : quantile(deviations, share);
}

float channel_mean(const Glimpse& image, int channel) {
  double sum = 0;
  for (std::size_t at = channel; at < image.values.size(); at += image.shape.channels) {
    sum += image.values[at];
  }
  return static_cast<float>(sum / static_cast<double>(image.shape.pixels()));
}

float log_level(const Glimpse& image, int channel) {
  return std::log1p(channel_mean(image, channel));
}

/// The logarithm of the standard deviation, which grows in step with the size of a thing on a plain
/// ground.
float log_contrast(const Glimpse& image) {
  const Glimpse grey = image.in_grey();
  const float mean = channel_mean(grey, 0);
  float squares = 0;
  for (const float value : grey.values) squares += (value - mean) * (value - mean);
  return std::log1p(std::sqrt(squares / static_cast<float>(grey.values.size())));
}

}  // namespace

Glimpse Glimpse::resized(int side) const {
  return {{side, side, shape.channels}, resize(values.data(), shape, side, side)};
}

Glimpse Glimpse::in_grey() const {
  return {{shape.height, shape.width, 1}, brightness(values.data(), shape)};
}

Glimpse mean_of(const Glimpses& images) {
  Glimpse mean{images[0].shape, std::vector<float>(images[0].values.size())};
  const float share = 1 / static_cast<float>(images.size());
  for (const Glimpse& image : images) {
#pragma omp simd
    for (std::size_t i = 0; i < mean.values.size(); ++i) mean.values[i] += share * image.values[i];
  }
  return mean;
}

std::vector<Indices> nearest_classes(std::span<const Glimpses> classes, std::size_t count) {
  constexpr int side = 8;
  Glimpses means;
  for (const Glimpses& images : classes) means.push_back(mean_of(images).resized(side));
  std::vector<Indices> nearest(classes.size());
  parallel_for(classes.size(), [&](std::size_t own) {
    std::vector<float> distances;
    for (const Glimpse& other : means) {
      distances.push_back(std::transform_reduce(
          other.values.begin(), other.values.end(), means[own].values.begin(), 0.0f, std::plus{},
          [](float a, float b) { return (a - b) * (a - b); }));
    }
    Indices others(classes.size());
    std::ranges::iota(others, 0);
    std::erase(others, own);
    std::ranges::sort(others, {}, [&](std::size_t other) { return distances[other]; });
    nearest[own].assign(others.begin(), others.begin() + std::min(count, others.size()));
  });
  return nearest;
}

float harmless_zoom(std::span<const Glimpses> classes) {
  return share_of_deviation * deviation_reached(measure_all(classes, log_contrast));
}

float harmless_colour(std::span<const Glimpses> classes) {
  const int channels = classes[0][0].shape.channels;
  float deviation = std::numeric_limits<float>::max();
  std::vector<std::array<float, 3>> colours(classes.size());
  for (int channel = 0; channel < channels; ++channel) {
    const auto levels =
        measure_all(classes, [&](const Glimpse& image) { return log_level(image, channel); });
    deviation = std::min(deviation, deviation_reached(levels));
    for (std::size_t c = 0; c < classes.size(); ++c) colours[c][channel] = median(levels[c]);
  }
  float harmless = share_of_deviation * deviation;
  for (std::size_t a = 0; a < colours.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      float gap = 0;
      for (int c = 0; c < channels; ++c)
        gap = std::max(gap, std::abs(colours[a][c] - colours[b][c]));
      // A gap that the variation within the classes covers may be chance.
      harmless = std::min(harmless, share_of_gap * std::max(gap - deviation, 0.0f));
    }
  }
  return harmless;
}

bool are_snapshots(std::span<const Glimpses> classes) {
  // A few classes of any collection, such as clouds, are always pictured alike.
  constexpr double exempt_classes = 0.25;
  // Everyday photos reach about 0.2, 0.2 and 0.15. Dermoscopy has half that spread of brightness.
  constexpr float least_brightness = 0.14f;
  constexpr float least_contrast = 0.1f;
  constexpr float least_tint = 0.07f;
  const auto spread = [&](float (*measure)(const Glimpse&)) {
    return deviation_reached(measure_all(classes, measure), exempt_classes);
  };
  const auto level = [](const Glimpse& image) { return log_level(image.in_grey(), 0); };
  const auto tint = [](const Glimpse& image) {
    return log_level(image, 0) - log_level(image, image.shape.channels - 1);
  };
  return spread(level) >= least_brightness && spread(log_contrast) >= least_contrast &&
         spread(tint) >= least_tint;
}

}  // namespace cosen
