#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/fail.h"
#include "core/parallel.h"
#include "data/class_sample.h"
#include "data/picture.h"
#include "data/pixels.h"
#include "data/quantile.h"

namespace cosen {
namespace {

/// Enough for a median, and few enough to take about a second if they are large photos.
constexpr std::size_t most_surveyed = 96;
constexpr std::size_t fewest_surveyed_per_class = 6;

/// The detail at which JPEGs are looked at.
constexpr Shape detail{224, 224, 3};

constexpr IntensityWindow no_values{std::numeric_limits<double>::max(),
                                    std::numeric_limits<double>::lowest()};

IntensityWindow joined(IntensityWindow a, IntensityWindow b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// What one picture is like.
struct Look {
  std::size_t class_index = 0;
  std::string problem;
  PictureSize size;
  bool grey = true;
  bool deep = false;
  bool is_float = false;
  /// Of a deep picture: the range of all its values, and of all but the outer thousandths.
  IntensityWindow extremes = no_values;
  IntensityWindow bulk = no_values;
};

bool is_grey(const Picture& picture, std::span<const float> row) {
  // Rounding in a decoder leaves 8-bit channels a level or two apart.
  const float tolerance = picture.type == PixelType::uint8 ? 2 : 0;
  const int colours = picture.colours();
  for (std::size_t at = 0; at < row.size(); at += picture.shape.channels) {
    const auto [low, high] = std::ranges::minmax(row.subspan(at, colours));
    if (high - low > tolerance) return false;
    // The backdrop of a transparent picture is coloured.
    if (picture.has_alpha() && row[at + colours] < picture.opaque()) return false;
  }
  return true;
}

void look_at(const Picture& picture, Look& look) {
  constexpr std::size_t most_values = 50'000;
  constexpr double outer_share = 0.001;
  look.deep = picture.type != PixelType::uint8;
  look.is_float = picture.is_float();
  const std::size_t stride = picture.shape.size() / most_values + 1;
  std::size_t seen = 0;
  std::vector<float> values;
  std::vector<float> row(picture.shape.size() / picture.shape.height);
  for (int y = 0; y < picture.shape.height && (look.grey || look.deep); ++y) {
    picture.read_row(y, row);
    look.grey = look.grey && is_grey(picture, row);
    for (std::size_t at = 0; look.deep && at < row.size(); at += picture.shape.channels) {
      for (const float value : std::span(row).subspan(at, picture.colours())) {
        look.extremes = joined(look.extremes, {value, value});
        if (seen++ % stride == 0) values.push_back(value);
      }
    }
  }
  if (look.deep) look.bulk = {quantile(values, outer_share), quantile(values, 1 - outer_share)};
}

/// The range that holds the bulk of a typical picture of every class.
IntensityWindow bulk_of_all_classes(std::span<const Look> looks) {
  IntensityWindow bulk = no_values;
  for (auto look = looks.begin(); look != looks.end();) {
    std::vector<double> lows;
    std::vector<double> highs;
    for (const auto first = look; look != looks.end() && look->class_index == first->class_index;
         ++look) {
      lows.push_back(look->bulk.low);
      highs.push_back(look->bulk.high);
    }
    bulk = joined(bulk, {median(lows), median(highs)});
  }
  return bulk;
}

std::optional<IntensityWindow> choose_window(std::vector<Look> looks) {
  const bool beside_eight_bits = std::erase_if(looks, [](const Look& l) { return !l.deep; }) > 0;
  if (looks.empty()) return std::nullopt;
  // Floats from 0 to 1 keep their own scale among pictures of large numbers.
  if (std::ranges::any_of(looks, [](const Look& l) { return l.bulk.high >= 255; })) {
    std::erase_if(looks, [](const Look& l) { return l.is_float && l.extremes.high <= 1; });
  }
  IntensityWindow window = no_values;
  for (const Look& look : looks) window = joined(window, look.extremes);

  // A small bright flaw gets room of its own, up to as much as the bulk has. Whatever lies beyond,
  // a stuck pixel or a yet brighter flaw, is white and still stands out.
  const IntensityWindow bulk = bulk_of_all_classes(looks);
  if (const double room = bulk.high - bulk.low; room > 0) {
    window = {std::max(window.low, bulk.low - room), std::min(window.high, bulk.high + room)};
  }

  // Pictures that fill much of a usual range get that range, and so match their 8-bit versions.
  const double enough = beside_eight_bits ? 1.0 / 16 : 1.0 / 4;
  for (const double top : {1.0, 255.0, 65535.0}) {
    if (window.low >= 0 && window.high <= top && window.high - window.low >= enough * top) {
      return IntensityWindow{0, top};
    }
  }
  if (window.high <= window.low) window.high = window.low + std::max(1.0, std::abs(window.low));
  return window;
}

}  // namespace

Survey survey_images(std::span<const ImageSource> sources, std::span<const ClassId> labels,
                     const std::optional<Region>& crop) {
  if (sources.empty()) fail("There are no images.");
  Indices all(sources.size());
  std::ranges::iota(all, 0);
  Indices chosen;
  std::vector<Look> looks;
  const auto classes = sample_each_class(labels, all, most_surveyed, fewest_surveyed_per_class);
  for (std::size_t c = 0; c < classes.size(); ++c) {
    chosen.insert(chosen.end(), classes[c].begin(), classes[c].end());
    looks.resize(chosen.size(), {.class_index = c});
  }
  parallel_for(chosen.size(), [&](std::size_t i) {
    try {
      const Picture picture = open_picture(sources[chosen[i]], {detail, crop});
      looks[i].size = crop ? PictureSize{crop->width, crop->height} : picture.size;
      look_at(picture, looks[i]);
    } catch (const Error& error) {
      looks[i].problem = error.what();
    }
  });

  const std::string first_problem = looks.front().problem;
  std::erase_if(looks, [](const Look& look) { return !look.problem.empty(); });
  if (looks.empty()) {
    fail("None of the {} images that were tried can be read. {}", chosen.size(), first_problem);
  }
  std::vector<int> widths;
  std::vector<int> heights;
  for (const Look& look : looks) {
    widths.push_back(look.size.width);
    heights.push_back(look.size.height);
  }
  return {median(widths), median(heights), std::ranges::all_of(looks, &Look::grey),
          choose_window(looks)};
}

}  // namespace cosen
