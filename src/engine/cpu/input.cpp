#include "engine/cpu/input.h"

#include <algorithm>
#include <cmath>

namespace cosen::cpu {
namespace {

/// From a byte to the network's input, for each channel.
struct Tones {
  std::array<float, 3> scale;
  std::array<float, 3> shift;

  Tones(const Network& network, const Augmentation& augmentation) {
    for (int c = 0; c < 3; ++c) {
      scale[c] = augmentation.gain[c] / 255 / network.deviation[c];
      shift[c] = -network.mean[c] / network.deviation[c];
    }
  }
};

/// One coordinate of the image as a function of the network's column and row, all in pixels.
struct Axis {
  float per_column;
  float per_row;
  float start;
  int size;

  Axis(std::span<const float, 3> map, int image_size, Shape target)
      : per_column(map[0] * image_size / target.width),
        per_row(map[1] * image_size / target.height),
        start(((map[2] - map[0] - map[1] + 1) * image_size + per_column + per_row - 1) / 2),
        size(image_size) {}

  float at(int x, int y) const {
    return std::clamp(start + per_column * x + per_row * y, 0.0F, size - 1.0F);
  }

  bool hits_whole_pixels() const {
    return std::ranges::all_of(std::array{per_column, per_row, start}, [](float value) {
      return std::abs(value - std::round(value)) < 1e-5F;
    });
  }
};

/// Writes an image whose channel `c` at (x, y) is `sample(x, y)(c)`. Grey repeats in each channel.
template <int Channels, typename Sample>
void write_pixels(Shape from, Shape to, const Tones& tones, const Sample& sample, float* output) {
  const int channel_step = from.channels == 1 ? 0 : 1;
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) {
      const auto channel = sample(x, y);
#pragma GCC unroll 3
      for (int c = 0; c < Channels; ++c) {
        *output++ = channel(c * channel_step) * tones.scale[c] + tones.shift[c];
      }
    }
  }
}

template <int Channels>
void write_image(const Network& network, Shape from, const std::uint8_t* pixels,
                 const Augmentation& augmentation, float* output) {
  const Tones tones(network, augmentation);
  const std::span<const float, 6> map = augmentation.map;
  const Axis across(map.first<3>(), from.width, network.input);
  const Axis down(map.last<3>(), from.height, network.input);
  const auto pixel = [=](int x, int y) { return pixels + (y * from.width + x) * from.channels; };

  const auto nearest = [=](int x, int y) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a library call
    const auto round = [](float position) { return static_cast<int>(position + 0.5F); };
    return
        [p = pixel(round(across.at(x, y)), round(down.at(x, y)))](int c) -> float { return p[c]; };
  };
  const auto bilinear = [=](int x, int y) {
    const float column = across.at(x, y);
    const float row = down.at(x, y);
    const int left = static_cast<int>(column);
    const int top = static_cast<int>(row);
    const int right = left + 1 < from.width ? from.channels : 0;
    const std::uint8_t* upper = pixel(left, top);
    const std::uint8_t* lower = pixel(left, std::min(top + 1, from.height - 1));
    return [=](int c) {
      const auto mix = [](float a, float b, float share) { return a + (b - a) * share; };
      return mix(mix(upper[c], upper[c + right], column - left),
                 mix(lower[c], lower[c + right], column - left), row - top);
    };
  };
  if (across.hits_whole_pixels() && down.hits_whole_pixels()) {
    write_pixels<Channels>(from, network.input, tones, nearest, output);
  } else {
    write_pixels<Channels>(from, network.input, tones, bilinear, output);
  }
}

/// A grey image gets the first offset in every channel, and so stays grey.
void recolour(const Network& network, const Recolouring& change, bool grey, float* input) {
  // A row for each channel.
  auto image = Eigen::ArrayXXf::Map(input, network.input.channels, network.input.pixels());
  Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> planes = image;
  for (Eigen::Index c = 0; c < planes.rows(); ++c) {
    planes.row(c) = planes.row(c) * network.deviation[c] + network.mean[c];
  }
  const Eigen::Array<float, 1, Eigen::Dynamic> levels = planes.colwise().mean();
  const float mean = levels.mean();
  for (Eigen::Index c = 0; c < planes.rows(); ++c) {
    auto plane = planes.row(c);
    plane = levels + change.saturation * (plane - levels);
    plane = (mean + change.contrast * (plane - mean) + change.offset[grey ? 0 : c]).max(0).min(1);
    if (change.invert_above < 1) plane = (plane > change.invert_above).select(1 - plane, plane);
    image.row(c) = (plane - network.mean[c]) / network.deviation[c];
  }
}

void write_image(const Network& network, const ImageBatch& batch, std::size_t index,
                 float* output) {
  const auto write = network.input.channels == 1 ? write_image<1> : write_image<3>;
  const Augmentation change =
      batch.augmentations.empty() ? Augmentation{} : batch.augmentations[index];
  write(network, batch.shape, batch.images[index], change, output);
  if (change.recolouring) recolour(network, *change.recolouring, batch.shape.channels == 1, output);
}

void overlay(const Mix& mix, Shape shape, const float* upper, float* lower) {
  const auto pixel = [](float share, int size) { return std::lround(share * size); };
  const auto left = pixel(mix.left, shape.width);
  const auto count = (pixel(mix.right, shape.width) - left) * shape.channels;
  for (auto y = pixel(mix.top, shape.height); y < pixel(mix.bottom, shape.height); ++y) {
    const auto start = (y * shape.width + left) * shape.channels;
    auto row = Eigen::ArrayXf::Map(lower + start, count);
    row += mix.opacity * (Eigen::ArrayXf::Map(upper + start, count) - row);
  }
}

}  // namespace

void write_input(const Network& network, const Batch& batch, const Chunk& chunk, float* input) {
  const std::size_t size = network.input.size();
  for (int index = chunk.first; index < chunk.first + chunk.count; ++index, input += size) {
    if (const auto* features = std::get_if<FeatureBatch>(&batch)) {
      std::copy_n((*features)[index], size, input);
      continue;
    }
    const auto& images = std::get<ImageBatch>(batch);
    write_image(network, images, index, input);
    if (images.mix.opacity == 0) continue;
    float* next = chunk.lane().scratch.at_least(size);
    write_image(network, images, (index + 1) % images.images.size(), next);
    overlay(images.mix, network.input, next, input);
  }
}

}  // namespace cosen::cpu
