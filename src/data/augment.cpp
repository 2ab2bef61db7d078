#include "data/augment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "core/fail.h"
#include "core/names.h"
#include "data/class_sample.h"
#include "data/distortion.h"
#include "data/invariance.h"
#include "data/resize.h"

namespace cosen {
namespace {

/// The strengths that photos are usually given.
constexpr float usual_shift = 1.0f / 8;
constexpr float usual_zoom = 1.0f / 8;
constexpr float usual_colour = 0.2f;
/// A change weaker than this does nothing for training.
constexpr float weakest = 0.02f;
/// Below this side, the blur of zooming costs more than zooming gains.
constexpr int smallest_zoomed_side = 64;

/// The point of training at which mixing and distorting stop.
constexpr double lifelike_from = 0.9;

/// The sample that the choice rests on. Fewer, larger glimpses would show less.
constexpr std::size_t sample_size = 700;
constexpr std::size_t fewest_per_class = 16;
constexpr int smallest_glimpse = 8;
constexpr int largest_glimpse = 96;

struct Change {
  std::string_view name;
  void (*allow)(AugmentationPlan&);
};

constexpr std::array<Change, 8> changes{{
    {"mirror", [](AugmentationPlan& plan) { plan.mirror = true; }},
    {"flip", [](AugmentationPlan& plan) { plan.flip = true; }},
    {"transpose", [](AugmentationPlan& plan) { plan.transpose = true; }},
    {"shift", [](AugmentationPlan& plan) { plan.shift = usual_shift; }},
    {"zoom", [](AugmentationPlan& plan) { plan.zoom = usual_zoom; }},
    {"colour", [](AugmentationPlan& plan) { plan.colour = usual_colour; }},
    {"mix", [](AugmentationPlan& plan) { plan.mix = true; }},
    {"distort", [](AugmentationPlan& plan) { plan.distort = true; }},
}};

AugmentationPlan listed_plan(std::string_view list) {
  AugmentationPlan plan;
  for (const auto name : std::views::split(list, ',')) {
    find_row(changes, {name.begin(), name.end()}, "change", "--augment (auto, none or a list)")
        .allow(plan);
  }
  return plan;
}

std::vector<Glimpses> glimpse_classes(const Images& images, const std::vector<Indices>& sample) {
  const Shape shape = images.shape();
  // With very many classes the glimpses shrink, so that memory stays bounded.
  constexpr double most_pixels = 2e7;
  const auto affordable = static_cast<int>(
      std::sqrt(most_pixels / static_cast<double>(sample.size() * fewest_per_class)));
  const int side =
      std::max(std::min({std::max(shape.height, shape.width), largest_glimpse, affordable}),
               smallest_glimpse);
  return measure_all(sample, [&](std::size_t index) {
    return Glimpse{{side, side, shape.channels}, resize(images[index], shape, side, side)};
  });
}

/// The largest share of the side by which the picture's edge may move.
float free_margin(std::span<const Glimpses> classes) {
  constexpr std::array margins{usual_shift / 4, usual_shift / 2, usual_shift};
  const std::vector<bool> movable = position_is_free(classes, margins);
  const std::vector<bool> spare = border_is_spare(classes, margins);
  float margin = 0;
  for (std::size_t m = 0; m < margins.size() && movable[m] && spare[m]; ++m) margin = margins[m];
  return margin;
}

float if_worthwhile(float strength) { return strength < weakest ? 0 : strength; }

AugmentationPlan automatic_plan(std::span<const Glimpses> classes, Shape shape, bool is_long) {
  // A single image says nothing about how its class may vary.
  if (std::ranges::all_of(classes, [](const Glimpses& images) { return images.size() < 2; })) {
    return {};
  }
  constexpr std::array<Orientation, 3> turns{
      {{.mirrored = true}, {.flipped = true}, {.transposed = true}}};
  const std::vector<bool> symmetric = symmetries(classes, turns);
  AugmentationPlan plan{.mirror = symmetric[0], .flip = symmetric[1]};
  plan.transpose = plan.mirror && plan.flip && symmetric[2] && shape.height == shape.width;

  // Zooming in by z moves the edge by z / 2, which comes out of the margin for shifting.
  const float margin = free_margin(classes);
  if (std::min(shape.height, shape.width) >= smallest_zoomed_side) {
    plan.zoom = if_worthwhile(std::min(margin, harmless_zoom(classes)));
  }
  plan.shift = margin - plan.zoom / 2;
  plan.colour = if_worthwhile(std::min(usual_colour, harmless_colour(classes)));
  plan.mix = is_long;
  plan.distort = is_long && margin == usual_shift && are_snapshots(classes);
  return plan;
}

}  // namespace

AugmentationPlan choose_augmentation(const Images& images, std::span<const ClassId> labels,
                                     std::span<const std::size_t> training, std::string_view option,
                                     bool is_long) {
  if (option == "none") return {};
  if (option != "auto") return listed_plan(option);
  const auto sample = sample_each_class(labels, training, sample_size, fewest_per_class);
  if (sample.empty()) return {};
  return automatic_plan(glimpse_classes(images, sample), images.shape(), is_long);
}

AugmentationPlan plan_at(AugmentationPlan plan, double progress) {
  if (progress >= lifelike_from) plan.mix = plan.distort = false;
  return plan;
}

std::string describe(const AugmentationPlan& plan) {
  std::vector<std::string> parts;
  if (plan.mirror) parts.emplace_back("mirror");
  if (plan.flip) parts.emplace_back("flip");
  if (plan.transpose) parts.emplace_back("transpose");
  for (const auto& [name, strength] :
       {std::pair("shift", plan.shift), {"zoom", plan.zoom}, {"colour", plan.colour}}) {
    if (strength > 0) parts.push_back(fmt::format("{} {:.0f}%", name, 100 * strength));
  }
  if (plan.mix) parts.emplace_back("mix");
  if (plan.distort) parts.emplace_back("distort");
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

Augmentation draw_augmentation(const AugmentationPlan& plan, Shape shape, Random& random) {
  const auto toss = [&](bool allowed) { return allowed && random() % 2 == 0; };
  const auto around_one = [&](float strength) {
    return 1 + strength * std::uniform_real_distribution<float>(-1, 1)(random);
  };
  const auto move = [&](int side) {
    const auto most = static_cast<int>(std::lround(plan.shift * static_cast<float>(side)));
    const int pixels = std::uniform_int_distribution(-most, most)(random);
    return 2 * static_cast<float>(pixels) / static_cast<float>(side);
  };

  const float scale = around_one(plan.zoom);
  const float across = toss(plan.mirror) ? -scale : scale;
  const float down = toss(plan.flip) ? -scale : scale;
  Augmentation drawn{.map = {across, 0, move(shape.width), 0, down, move(shape.height)}};
  if (toss(plan.transpose)) {
    std::swap(drawn.map[0], drawn.map[1]);
    std::swap(drawn.map[3], drawn.map[4]);
  }
  const float brightness = around_one(plan.colour);
  for (float& gain : drawn.gain) {
    gain = shape.channels == 1 ? brightness : brightness * around_one(plan.colour / 2);
  }
  if (plan.distort) distort(drawn, shape, random);
  return drawn;
}

ImageBatch make_batch(const Images& images, std::span<const std::size_t> indices) {
  ImageBatch batch{.shape = images.shape()};
  for (const std::size_t index : indices) batch.images.push_back(images[index]);
  return batch;
}

ImageBatch make_batch(const Images& images, std::span<const std::size_t> indices,
                      const AugmentationPlan& plan, Random& random) {
  ImageBatch batch = make_batch(images, indices);
  if (plan == AugmentationPlan{}) return batch;
  batch.augmentations.resize(indices.size());
  for (Augmentation& drawn : batch.augmentations) {
    drawn = draw_augmentation(plan, batch.shape, random);
  }
  if (plan.mix) batch.mix = draw_mix(random);
  return batch;
}

}  // namespace cosen
