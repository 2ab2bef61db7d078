#include "data/imbalance.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/fail.h"
#include "core/random.h"
#include "data/naming.h"

namespace cosen {
namespace {

constexpr std::string_view shuffled = ":shuffled";
/// Keeps a count that is whole on paper from being rounded down to one less.
constexpr double rounding_slack = 1e-6;

/// The number between `prefix` and `suffix`, if `text` has that form.
std::optional<double> number_between(std::string_view prefix, std::string_view text,
                                     std::string_view suffix) {
  if (!text.starts_with(prefix)) return {};
  double number = 0;
  const char* last = text.data() + text.size();
  const auto [end, problem] = std::from_chars(text.data() + prefix.size(), last, number);
  if (problem != std::errc() || std::string_view(end, last) != suffix) return {};
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// How many images each of `classes` should keep.
std::vector<double> sizes_for(std::string_view imbalance, const std::vector<Indices>& classes) {
  std::vector<double> sizes(classes.size());
  const auto ratio = number_between("", imbalance, imbalance.ends_with(shuffled) ? shuffled : "");
  if (ratio >= 1) {
    const double steps = std::max(1.0, static_cast<double>(classes.size()) - 1);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      sizes[i] = classes[0].size() * std::pow(*ratio, -(i / steps));
    }
    return sizes;
  }
  const bool odd = imbalance.starts_with("odd");
  const double share = number_between(odd ? "odd=" : "even=", imbalance, "").value_or(0);
  if (share <= 0 || share > 1) {
    fail(R"(--imbalance: "{}" is neither a ratio of at least 1, as in 100 or 100:shuffled, nor a )"
         "share up to 1, as in odd=0.1 or even=0.1.",
         imbalance);
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = classes[i].size() * ((i % 2 == 1) == odd ? share : 1);
  }
  return sizes;
}

std::vector<Indices> training_images_by_class(const std::vector<Sample>& samples) {
  std::map<std::string_view, Indices, decltype(&class_order)> by_name(class_order);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].part == Part::train) by_name[samples[i].label].push_back(i);
  }
  std::vector<Indices> classes;
  classes.reserve(by_name.size());
  for (auto& [name, images] : by_name) classes.push_back(std::move(images));
  return classes;
}

}  // namespace

Listing cut_to_imbalance(Listing listing, std::string_view imbalance, std::uint64_t seed) {
  if (imbalance.empty()) return listing;
  Random random = random_stream(seed, "imbalance");
  std::vector<Indices> classes = training_images_by_class(listing.samples);
  if (imbalance.ends_with(shuffled)) std::ranges::shuffle(classes, random);

  const std::vector<double> sizes = sizes_for(imbalance, classes);
  std::vector<bool> dropped(listing.samples.size());
  for (std::size_t c = 0; c < classes.size(); ++c) {
    std::ranges::shuffle(classes[c], random);
    const auto kept = static_cast<std::size_t>(std::max(1.0, sizes[c] + rounding_slack));
    for (std::size_t i = kept; i < classes[c].size(); ++i) dropped[classes[c][i]] = true;
  }
  std::vector<Sample> kept;
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    if (!dropped[i]) kept.push_back(std::move(listing.samples[i]));
  }
  listing.samples = std::move(kept);
  return listing;
}

}  // namespace cosen
