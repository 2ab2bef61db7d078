#include "data/array.h"

#include <fmt/ranges.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/fail.h"
#include "core/limits.h"
#include "data/naming.h"
#include "data/picture.h"

namespace cosen {
namespace {

constexpr std::size_t most_channels = 4;

bool is_text(const Array& array) { return array.kind == 'S' || array.kind == 'U'; }

std::string shape_of(const Array& array) {
  return fmt::format("({})", fmt::join(array.shape, ", "));
}

void check_limits(const Array& array) {
  if (array.shape.empty()) return;
  check_row_count(array.name, array.shape[0]);
  if (array.shape.size() < 3) return;
  // Wherever the channels lie, the sides are the longest of an image's axes.
  std::vector<std::size_t> axes(array.shape.begin() + 1, array.shape.end());
  std::ranges::sort(axes, std::greater());
  check_picture_size(array.name + "#0", axes[0], axes[1]);
}

/// How many elements apart two neighbours along each axis lie.
std::vector<std::size_t> strides_of(const Array& array) {
  std::vector<std::size_t> strides(array.shape.size());
  std::size_t stride = 1;
  for (std::size_t i = 0; i < strides.size(); ++i) {
    const std::size_t axis = array.column_major ? i : strides.size() - 1 - i;
    strides[axis] = stride;
    stride *= array.shape[axis];
  }
  return strides;
}

std::string_view element_at(const Array& array, std::size_t index) {
  return {array.data.get() + index * array.width, array.width};
}

double number_at(const Array& array, std::size_t index) {
  const std::uint64_t bits = read_bits(element_at(array, index), array.big_endian);
  if (array.kind == 'f') {
    return array.width == sizeof(double) ? std::bit_cast<double>(bits)
                                         : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  if (array.kind != 'i') return static_cast<double>(bits);
  const std::size_t unused_bits = 8 * (sizeof(bits) - array.width);
  return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

std::string text_at(const Array& array, std::size_t index) {
  const std::string_view element = element_at(array, index);
  if (array.kind == 'S') return as_text(element.substr(0, element.find('\0')));
  g_autofree char* text =
      g_convert(element.data(), static_cast<gssize>(element.size()), "UTF-8",
                array.big_endian ? "UTF-32BE" : "UTF-32LE", nullptr, nullptr, nullptr);
  return text ? text : "";
}

/// Where the image, row, column and channel axes lie in an array.
struct Layout {
  std::array<std::size_t, 4> sizes{1, 1, 1, 1};
  std::array<std::size_t, 4> strides{};
  /// The pixels are stored image by image and row by row, with the channels innermost.
  bool in_order = true;
};

Layout layout_of(const Array& array) {
  const std::vector<std::size_t>& shape = array.shape;
  // For each axis of the array, which of the four it is.
  std::vector<int> roles;
  if (shape.size() == 3) {
    const bool one_colour_image = shape[2] == 3 && shape[1] > most_channels;
    roles = one_colour_image ? std::vector{1, 2, 3} : std::vector{0, 1, 2};
  } else if (shape.size() == 4 && std::min(shape[1], shape[3]) <= most_channels) {
    roles = shape[3] <= std::min(shape[1], most_channels) || shape[3] == 3
                ? std::vector{0, 1, 2, 3}
                : std::vector{0, 3, 1, 2};
  }
  if (roles.empty() || is_text(array) || size_in_bytes(array) == 0) {
    fail(
        "{}: does not hold images. Its shape is {}; images are numbers of shape (count, height, "
        "width), with up to {} channels after the count or last.",
        array.name, shape_of(array), most_channels);
  }
  Layout layout{.in_order = !array.column_major && std::ranges::is_sorted(roles)};
  const std::vector<std::size_t> strides = strides_of(array);
  for (std::size_t axis = 0; axis < roles.size(); ++axis) {
    layout.sizes[roles[axis]] = shape[axis];
    layout.strides[roles[axis]] = strides[axis];
  }
  return layout;
}

/// The type under which the array's elements can be read where they lie, if there is one.
std::optional<PixelType> pixel_type_of(const Array& array) {
  static_assert(std::endian::native == std::endian::little);
  if (array.big_endian && array.width > 1) return {};
  if (std::bit_cast<std::uintptr_t>(array.data.get()) % array.width != 0) return {};
  const auto is = [&](char kind, std::size_t width) {
    return array.kind == kind && array.width == width;
  };
  if (is('u', 1)) return PixelType::uint8;
  if (is('u', 2)) return PixelType::uint16;
  if (is('i', 2)) return PixelType::int16;
  if (is('i', 4)) return PixelType::int32;
  if (is('f', 4)) return PixelType::float32;
  if (is('f', 8)) return PixelType::float64;
  return {};
}

template <typename Pixel>
std::shared_ptr<const char> copy_in_order(const Array& array, const Layout& layout) {
  const auto pixels = std::make_shared<std::vector<Pixel>>();
  pixels->reserve(size_in_bytes(array) / array.width);
  const auto& [sizes, strides, in_order] = layout;
  for (std::size_t image = 0; image < sizes[0]; ++image) {
    for (std::size_t y = 0; y < sizes[1]; ++y) {
      for (std::size_t x = 0; x < sizes[2]; ++x) {
        const std::size_t pixel = image * strides[0] + y * strides[1] + x * strides[2];
        for (std::size_t channel = 0; channel < sizes[3]; ++channel) {
          pixels->push_back(static_cast<Pixel>(number_at(array, pixel + channel * strides[3])));
        }
      }
    }
  }
  return {pixels, reinterpret_cast<const char*>(pixels->data())};
}

std::string whole_number_at(const Array& array, std::size_t index) {
  const double number = number_at(array, index);
  if (!std::isfinite(number) || number != std::round(number)) {
    fail("{}: label {} is {}. Labels are whole numbers or text.", array.name, index, number);
  }
  return fmt::format("{:.0f}", number);
}

std::string one_hot_at(const Array& array, std::size_t row) {
  const std::vector<std::size_t> strides = strides_of(array);
  const auto at = [&](std::size_t column) {
    return number_at(array, row * strides[0] + column * strides[1]);
  };
  std::vector<std::size_t> set;
  for (std::size_t column = 0; column < array.shape[1]; ++column) {
    if (at(column) != 0) set.push_back(column);
  }
  if (set.size() != 1 || at(set[0]) != 1) {
    fail("{}: row {} is not one-hot. Each image needs exactly one class.", array.name, row);
  }
  return std::to_string(set[0]);
}

}  // namespace

std::uint64_t read_bits(std::string_view bytes, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bits = bits << 8U | static_cast<std::uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return bits;
}

void check_row_count(const std::string& name, std::size_t rows) {
  if (rows <= limits::rows) return;
  fail("{}: has {} rows, and the limit is {}. Check that it is the right array, or leave some out.",
       name, grouped(rows), grouped(limits::rows));
}

std::size_t size_in_bytes(const Array& array) {
  std::size_t size = array.width;
  for (const std::size_t length : array.shape) {
    if (g_size_checked_mul(&size, size, length) == 0) {
      fail("{}: is damaged. No array has the shape {}.", array.name, shape_of(array));
    }
  }
  return size;
}

std::shared_ptr<const char> unpack(const Array& array,
                                   const std::function<std::ptrdiff_t(char*, std::size_t)>& read) {
  const std::string& name = array.name;
  const std::size_t size = size_in_bytes(array);
  check_limits(array);
  if (size > limits::unpacked_gigabytes << 30U) {
    fail("{}: claims to be larger than the {} GB that are read into memory. Save it as .npy files.",
         name, limits::unpacked_gigabytes);
  }
  constexpr std::size_t chunk = 1U << 20U;
  const auto bytes = std::make_shared<std::vector<char>>();
  while (bytes->size() < size) {
    const std::size_t filled = bytes->size();
    bytes->resize(std::min(size, filled + chunk));
    const std::ptrdiff_t count = read(bytes->data() + filled, bytes->size() - filled);
    if (count <= 0) fail("{}: is cut short or damaged. Copy or download it again.", name);
    bytes->resize(filled + count);
  }
  // Checksums are compared only on reaching the end.
  char beyond = 0;
  if (read(&beyond, 1) != 0) fail("{}: is damaged. Copy or download it again.", name);
  return {bytes, bytes->data()};
}

std::vector<ImageSource> images_in(const Array& array) {
  const Layout layout = layout_of(array);
  check_limits(array);
  const std::optional<PixelType> stored_type = pixel_type_of(array);
  std::shared_ptr<const char> pixels = array.data;
  std::size_t width = array.width;
  PixelType type = stored_type.value_or(PixelType::float32);
  if (!layout.in_order && type == PixelType::uint8) {
    pixels = copy_in_order<std::uint8_t>(array, layout);
  } else if (!layout.in_order || !stored_type) {
    pixels = copy_in_order<float>(array, layout);
    width = sizeof(float);
    type = PixelType::float32;
  }

  const auto [count, rows, columns, channels] = layout.sizes;
  const Shape shape{static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(channels)};
  std::vector<ImageSource> images;
  images.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    images.push_back({fmt::format("{}#{}", array.name, i),
                      RawImage{{pixels, pixels.get() + i * shape.size() * width}, shape, type}});
  }
  return images;
}

std::vector<std::string> labels_in(const Array& array) {
  const std::size_t axes = array.shape.size();
  const bool one_hot = axes == 2 && array.shape[1] != 1;
  if (axes == 0 || axes > 2 || (one_hot && is_text(array))) {
    fail("{}: does not hold labels. Its shape is {}, not (count) or (count, classes).", array.name,
         shape_of(array));
  }
  check_limits(array);
  const auto label_at = is_text(array) ? text_at : whole_number_at;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < array.shape[0]; ++i) {
    labels.push_back(one_hot ? one_hot_at(array, i) : label_at(array, i));
    if (labels.back().empty()) fail("{}: label {} is empty or not text.", array.name, i);
  }
  return labels;
}

}  // namespace cosen
