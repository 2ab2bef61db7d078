#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "core/fail.h"
#include "data/picture.h"
#include "data/pixels.h"
#include "data/resize.h"

namespace cosen {
namespace {

constexpr float white = 255;

/// What shows through transparent pixels. It is no grey and no pure colour, so that a drawing in
/// one of those stands out from it, even if the drawing is all in the alpha channel.
constexpr std::array<float, 3> backdrop{80, 128, 176};

std::uint8_t to_byte(float value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is not negative
  return static_cast<std::uint8_t>(std::min(std::max(0.0f, value), white) + 0.5f);
}

/// Where the crop lies in the stored rows: first the columns, then the rows.
std::pair<Extent, Extent> stored_extents(const Picture& picture,
                                         const std::optional<Region>& crop) {
  const Region region = crop.value_or(Region{0, 0, picture.size.width, picture.size.height});
  struct Axis {
    double start, length, whole;
  };
  Axis x{1.0 * region.left, 1.0 * region.width, 1.0 * picture.size.width};
  Axis y{1.0 * region.top, 1.0 * region.height, 1.0 * picture.size.height};
  if (picture.orientation.transposed) std::swap(x, y);
  const auto extent = [&](Axis axis, bool reversed) {
    const double start = reversed ? axis.whole - axis.start - axis.length : axis.start;
    return Extent{start / picture.shrink, axis.length / picture.shrink};
  };
  return {extent(x, picture.orientation.mirrored), extent(y, picture.orientation.flipped)};
}

/// The shape that becomes `shape` when it is turned upright, which is done last, when it is small.
Shape stored_shape(const Picture& picture, Shape shape) {
  if (picture.orientation.transposed) std::swap(shape.height, shape.width);
  return {shape.height, shape.width, picture.shape.channels};
}

enum class Alpha { applied, ignored };

/// Brings alpha to 0..1 and multiplies the colours by it, so that hidden ones cannot bleed.
void premultiply(std::span<float> row, int colours, float opaque, Alpha use) {
  for (std::size_t at = 0; at < row.size(); at += colours + 1) {
    float& alpha = row[at + colours];
    alpha = use == Alpha::ignored ? 1 : std::clamp(alpha / opaque, 0.0f, 1.0f);
    for (int colour = 0; colour < colours; ++colour) row[at + colour] *= alpha;
  }
}

std::vector<float> resized_values(const Picture& picture, const Preprocessing& wanted, Alpha use) {
  const auto read_row = [&](int y, std::span<float> row) {
    picture.read_row(y, row);
    if (picture.has_alpha()) premultiply(row, picture.colours(), picture.opaque(), use);
  };
  const auto [columns, rows] = stored_extents(picture, wanted.crop);
  const Shape stored = stored_shape(picture, wanted.shape);
  return resize(read_row, picture.shape, columns, rows, stored.height, stored.width);
}

bool is_blank(std::span<const float> values, std::size_t channels) {
  constexpr float rounding = 1e-4f;
  for (std::size_t i = channels; i < values.size(); ++i) {
    const float first = values[i % channels];
    if (std::abs(values[i] - first) > rounding * std::abs(first)) return false;
  }
  return true;
}

/// The values of this picture that become 0 and 255.
IntensityWindow window_for(const Picture& picture, std::span<const float> values,
                           const std::optional<IntensityWindow>& shared) {
  constexpr IntensityWindow unit{0, 1};
  constexpr IntensityWindow eight_bits{0, 255};
  constexpr IntensityWindow sixteen_bits{0, 65535};
  constexpr float overshoot = 1.01f;  // Of a float picture that was filtered or resized.
  if (picture.type == PixelType::uint8) return eight_bits;
  const float brightest = std::ranges::max(values) / overshoot;
  const bool in_unit_range = picture.is_float() && brightest <= unit.high;
  // Among pictures of whole numbers, one of floats from 0 to 1 would come out black.
  if (shared) return in_unit_range && shared->high >= eight_bits.high ? unit : *shared;
  if (in_unit_range) return unit;
  return picture.type != PixelType::uint16 && brightest <= eight_bits.high ? eight_bits
                                                                           : sixteen_bits;
}

/// Turns resized, premultiplied values into upright 8-bit pixels of `shape`.
void develop(const Picture& picture, std::span<const float> values, IntensityWindow window,
             Shape shape, std::uint8_t* out) {
  const auto low = static_cast<float>(window.low);
  const auto gain = static_cast<float>(white / (window.high - window.low));
  const Shape stored = stored_shape(picture, shape);
  const int colours = picture.colours();
  const bool has_alpha = picture.has_alpha();
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const float* pixel =
          &values[stored_pixel(picture.orientation, stored, x, y) * stored.channels];
      const float alpha = has_alpha ? pixel[colours] : 1;
      const auto level = [&](int c) {
        return (pixel[colours == 1 ? 0 : c] - alpha * low) * gain + (1 - alpha) * backdrop[c];
      };
      if (shape.channels == 1) {
        *out++ = to_byte(luma(level(0), level(1), level(2)));
      } else {
        for (int c = 0; c < 3; ++c) *out++ = to_byte(level(c));
      }
    }
  }
}

bool is_ready(const Picture& picture, const Preprocessing& wanted) {
  return picture.type == PixelType::uint8 && picture.shape == wanted.shape && !wanted.crop &&
         picture.shrink == 1 && picture.orientation == Orientation{};
}

}  // namespace

std::optional<Region> parse_crop(std::string_view text) {
  if (text.empty() || text == "none") return {};
  std::array<int, 4> numbers{};
  std::string_view rest = text;
  bool valid = std::ranges::count(text, ',') == 3;
  for (int& number : numbers) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const std::string_view field = rest.substr(0, rest.find(','));
    const char* end = std::to_address(field.end());
    const auto parsed = std::from_chars(std::to_address(field.begin()), end, number);
    valid = valid && parsed.ec == std::errc{} && parsed.ptr == end && number >= 0;
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  }
  const Region region{numbers[0], numbers[1], numbers[2], numbers[3]};
  if (!valid || region.width == 0 || region.height == 0) {
    fail("--crop is \"{}\". It must be LEFT,TOP,WIDTH,HEIGHT in pixels, such as 100,50,640,480.",
         text);
  }
  return region;
}

PictureSize decode_image(const ImageSource& source, const Preprocessing& preprocessing,
                         std::span<std::uint8_t> out) {
  const Shape shape = preprocessing.shape;
  if (shape.size() == 0 || out.size() != shape.size() ||
      (shape.channels != 1 && shape.channels != 3)) {
    throw std::invalid_argument("decode_image needs room for one grey or RGB image");
  }
  const Picture picture = open_picture(source, preprocessing);
  if (is_ready(picture, preprocessing)) {
    const std::size_t row_size = shape.size() / shape.height;
    for (int y = 0; y < shape.height; ++y)
      std::memcpy(&out[y * row_size], picture.row(y), row_size);
    return picture.size;
  }

  std::vector<float> values = resized_values(picture, preprocessing, Alpha::applied);
  // Some programs write an alpha channel that they never fill in.
  if (picture.has_alpha() && std::ranges::all_of(values, [](float value) { return value == 0; })) {
    auto hidden =
        resized_values(open_picture(source, preprocessing), preprocessing, Alpha::ignored);
    if (!is_blank(hidden, picture.shape.channels)) values = std::move(hidden);
  }
  develop(picture, values, window_for(picture, values, preprocessing.window), shape, out.data());
  return picture.size;
}

std::string encode_thumbnail(const std::uint8_t* pixels, Shape shape) {
  constexpr int longest_side = 128;
  constexpr int quality = 85;
  const int side = std::max({shape.height, shape.width, longest_side});
  const Shape small{std::max(shape.height * longest_side / side, 1),
                    std::max(shape.width * longest_side / side, 1), shape.channels};
  std::vector<std::uint8_t> bytes(small.size());
  std::ranges::transform(resize(pixels, shape, small.height, small.width), bytes.begin(), to_byte);

  const bool grey = shape.channels == 1;
  const int subsampling = grey ? TJSAMP_GRAY : TJSAMP_444;
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  auto size = tjBufSize(small.width, small.height, subsampling);
  std::string jpeg(size, '\0');
  auto* target = reinterpret_cast<unsigned char*>(jpeg.data());
  if (tjCompress2(encoder.get(), bytes.data(), small.width, 0, small.height,
                  grey ? TJPF_GRAY : TJPF_RGB, &target, &size, subsampling, quality,
                  TJFLAG_NOREALLOC) != 0) {
    fail("A thumbnail cannot be made: {}", tjGetErrorStr2(encoder.get()));
  }
  return jpeg.substr(0, size);
}

}  // namespace cosen
