#include "data/split.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace cosen {
namespace {

/// The images of one group, which move as one.
struct Bundle {
  Indices images;
  /// How many of them each class has.
  std::map<ClassId, int> counts;
};

/// In a random order that does not depend on how the groups are numbered.
std::vector<Bundle> shuffled_bundles(std::span<const ClassId> labels, std::span<const int> groups,
                                     std::span<const std::size_t> from, Random& random) {
  std::vector<Bundle> bundles;
  std::unordered_map<int, std::size_t> positions;
  for (const std::size_t image : from) {
    const auto [position, is_new] = positions.try_emplace(groups[image], bundles.size());
    Bundle& bundle = is_new ? bundles.emplace_back() : bundles[position->second];
    bundle.images.push_back(image);
    ++bundle.counts[labels[image]];
  }
  std::ranges::shuffle(bundles, random);
  return bundles;
}

std::vector<int> class_sizes(std::span<const ClassId> labels, std::span<const std::size_t> from) {
  std::vector<int> sizes;
  for (const std::size_t image : from) {
    sizes.resize(std::max<std::size_t>(sizes.size(), labels[image] + 1));
    ++sizes[labels[image]];
  }
  return sizes;
}

/// Keeps count of what has been set aside, against what each class should give.
class Quotas {
 public:
  Quotas(std::vector<int> sizes, double share, int most_per_class)
      : sizes_(std::move(sizes)), held_(sizes_.size()) {
    for (const int size : sizes_) {
      const bool spares = share > 0 && size >= fewest_to_spare_one;
      const int quota = std::max(1, static_cast<int>(std::lround(size * share)));
      quotas_.push_back(spares ? std::min(quota, most_per_class) : 0);
    }
  }

  bool is_met(ClassId label) const { return held_[label] >= quotas_[label]; }
  bool has_none(ClassId label) const { return held_[label] == 0; }

  /// Whether each class in the bundle can spare its images.
  bool allows(const Bundle& bundle) const {
    return std::ranges::all_of(bundle.counts, [&](const auto& entry) {
      const auto& [label, count] = entry;
      return quotas_[label] > 0 && held_[label] + count < sizes_[label];
    });
  }

  /// How much further from their quotas the bundle would take its classes, as shares of each.
  double harm(const Bundle& bundle) const {
    double sum = 0;
    for (const auto& [label, count] : bundle.counts) {
      const double excess = held_[label] - quotas_[label];
      sum += (std::abs(excess + count) - std::abs(excess)) / sizes_[label];
    }
    return sum;
  }

  void add(const Bundle& bundle) {
    for (const auto& [label, count] : bundle.counts) held_[label] += count;
  }

 private:
  std::vector<int> sizes_;
  std::vector<int> held_;
  std::vector<int> quotas_;
};

/// Rare classes have the fewest groups to choose from, so they choose first.
std::vector<ClassId> rarest_first(const std::vector<int>& sizes) {
  std::vector<ClassId> order(sizes.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](ClassId label) { return std::pair(sizes[label], label); });
  return order;
}

}  // namespace

HoldOut hold_out(std::span<const ClassId> labels, std::span<const int> groups,
                 std::span<const std::size_t> from, double share, int most_per_class,
                 Random& random) {
  const std::vector<int> sizes = class_sizes(labels, from);
  std::vector<Bundle> bundles = shuffled_bundles(labels, groups, from, random);
  std::vector<std::vector<Bundle*>> bundles_with(sizes.size());
  for (Bundle& bundle : bundles) {
    for (const auto& [label, count] : bundle.counts) bundles_with[label].push_back(&bundle);
  }

  HoldOut split;
  Quotas quotas(sizes, share, most_per_class);
  const auto hold = [&](Bundle& bundle) {
    quotas.add(bundle);
    std::ranges::copy(std::exchange(bundle.images, {}), std::back_inserter(split.held));
  };
  for (const ClassId label : rarest_first(sizes)) {
    Bundle* least_harmful = nullptr;
    for (Bundle* bundle : bundles_with[label]) {
      if (quotas.is_met(label)) break;
      if (bundle->images.empty() || !quotas.allows(*bundle)) continue;
      const double harm = quotas.harm(*bundle);
      if (harm < 0) {
        hold(*bundle);
      } else if (!least_harmful || harm < quotas.harm(*least_harmful)) {
        least_harmful = bundle;
      }
    }
    // Too many images measure a class better than none.
    if (least_harmful && quotas.has_none(label)) hold(*least_harmful);
  }
  std::ranges::sort(split.held);
  split.kept = without(from, split.held);
  return split;
}

std::vector<Indices> folds(std::span<const ClassId> labels, std::span<const int> groups,
                           std::span<const std::size_t> from, int count, Random& random) {
  const std::vector<int> sizes = class_sizes(labels, from);
  std::vector<Bundle> bundles = shuffled_bundles(labels, groups, from, random);
  // The small groups come last, to even out what the large ones leave.
  std::ranges::sort(bundles, std::greater(),
                    [](const Bundle& bundle) { return bundle.images.size(); });

  struct Fold {
    Indices images;
    std::vector<int> counts;
  };
  std::vector<Fold> dealt(std::min<std::size_t>(count, bundles.size()),
                          {.counts = std::vector<int>(sizes.size())});
  for (const Bundle& bundle : bundles) {
    // The fold with the smallest shares of this bundle's classes, and of those the smallest.
    Fold& fold = *std::ranges::min_element(dealt, {}, [&](const Fold& candidate) {
      double overlap = 0;
      for (const auto& [label, images] : bundle.counts) {
        overlap += 1.0 * images * candidate.counts[label] / sizes[label] / sizes[label];
      }
      return std::pair(overlap, candidate.images.size());
    });
    std::ranges::copy(bundle.images, std::back_inserter(fold.images));
    for (const auto& [label, images] : bundle.counts) fold.counts[label] += images;
  }

  std::vector<Indices> result;
  for (Fold& fold : dealt) {
    std::ranges::sort(fold.images);
    result.push_back(std::move(fold.images));
  }
  return result;
}

Indices without(std::span<const std::size_t> from, std::span<const std::size_t> fold) {
  Indices rest;
  std::ranges::copy_if(from, std::back_inserter(rest),
                       [&](std::size_t image) { return !std::ranges::binary_search(fold, image); });
  std::ranges::sort(rest);
  return rest;
}

}  // namespace cosen
