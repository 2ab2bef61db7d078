#include "data/picture.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/fail.h"
#include "core/files.h"
#include "core/limits.h"
#include "core/words.h"

namespace cosen {
namespace {

/// Calls `job` with a zero of the C++ type that `type` names.
template <typename Job>
auto with_type(PixelType type, const Job& job) {
  switch (type) {
    case PixelType::uint8:
      return job(std::uint8_t{});
    case PixelType::uint16:
      return job(std::uint16_t{});
    case PixelType::int16:
      return job(std::int16_t{});
    case PixelType::int32:
      return job(std::int32_t{});
    case PixelType::float32:
      return job(float{});
    case PixelType::float64:
      break;
  }
  return job(double{});
}

template <typename Value>
void convert_row(const char* row, std::span<float> values) {
  // Far beyond any measurement, yet sums of such values stay finite.
  constexpr double largest = 1e30;
#pragma omp simd
  for (std::size_t i = 0; i < values.size(); ++i) {
    Value value;  // Copied, since an array within an archive need not be aligned.
    std::memcpy(&value, row + i * sizeof value, sizeof value);
    if constexpr (std::is_floating_point_v<Value>) {
      value = std::isnan(value) ? 0 : std::clamp<Value>(value, -largest, largest);
    }
    values[i] = static_cast<float>(value);
  }
}

Picture open_file(const std::filesystem::path& path, const std::string& name,
                  const Preprocessing& wanted) {
  const MappedFile file(path);
  if (file.bytes().empty()) fail("{}: the file is empty.", name);
  if (auto plain = open_plain(file.bytes(), wanted)) return *std::move(plain);
  Picture picture = open_with_vips(file.bytes(), name, wanted);
  // The reader keeps the file mapped.
  picture.row = [file, row = std::move(picture.row)](int y) { return row(y); };
  return picture;
}

bool holds(PictureSize size, const Region& region) {
  return region.left >= 0 && region.top >= 0 && region.width > 0 && region.height > 0 &&
         region.width <= size.width - region.left && region.height <= size.height - region.top;
}

}  // namespace

std::size_t bytes_per_value(PixelType type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

float Picture::opaque() const {
  if (is_float()) return 1;
  return type == PixelType::uint16 ? std::numeric_limits<std::uint16_t>::max()
                                   : std::numeric_limits<std::uint8_t>::max();
}

void Picture::read_row(int y, std::span<float> values) const {
  const auto* bytes = static_cast<const char*>(row(y));
  with_type(type, [&](auto zero) { convert_row<decltype(zero)>(bytes, values); });
}

Picture picture_in_memory(const RawImage& image) {
  const std::size_t row_bytes =
      bytes_per_value(image.type) * image.shape.width * image.shape.channels;
  return {.size = {image.shape.width, image.shape.height},
          .shape = image.shape,
          .type = image.type,
          .row = [pixels = image.pixels, row_bytes](int y) {
            return static_cast<const char*>(pixels.get()) + y * row_bytes;
          }};
}

void check_picture_size(const std::string& name, std::size_t width, std::size_t height) {
  if (std::max(width, height) <= limits::side && width * height <= limits::pixels) return;
  fail("{}: is {} x {} pixels. The limits are {} megapixels, and {} pixels a side. Scale it down.",
       name, width, height, limits::pixels / 1'000'000, grouped(limits::side));
}

int jpeg_shrink(PictureSize size, const Preprocessing& wanted) {
  // The decoder's shrinking aliases; this much left for the resize filter hides that.
  constexpr double oversampling = 1.5;
  constexpr int largest_shrink = 8;
  if (wanted.crop) size = {wanted.crop->width, wanted.crop->height};
  const double spare = std::min(static_cast<double>(size.width) / wanted.shape.width,
                                static_cast<double>(size.height) / wanted.shape.height);
  int shrink = 1;
  while (shrink < largest_shrink && 2 * shrink * oversampling <= spare) shrink *= 2;
  return shrink;
}

Picture open_picture(const ImageSource& source, const Preprocessing& wanted) {
  const auto* raw = std::get_if<RawImage>(&source.content);
  Picture picture =
      raw ? picture_in_memory(*raw)
          : open_file(std::get<std::filesystem::path>(source.content), source.name, wanted);
  if (picture.shape.size() == 0) fail("{}: has no pixels.", source.name);
  check_picture_size(source.name, picture.size.width, picture.size.height);
  if (picture.shape.channels > 4) {
    fail("{}: has {} channels. Save it as grey or RGB, with or without alpha.", source.name,
         picture.shape.channels);
  }
  if (const auto& crop = wanted.crop; crop && !holds(picture.size, *crop)) {
    fail("{}: is {} x {} pixels, which does not hold the crop {},{},{},{}.", source.name,
         picture.size.width, picture.size.height, crop->left, crop->top, crop->width, crop->height);
  }
  return picture;
}

}  // namespace cosen
