#include <algorithm>
#include <cmath>
#include <set>

#include "data/split.h"
#include "support/property.h"

namespace cosen {
namespace {

enum class Grouping { none, any };

/// Imbalanced images, and some of them to split.
struct AnyData {
  explicit AnyData(Grouping grouping) {
    const int group_count = any_whole(1, 40);
    for (int image = any_whole(1, 120); image > 0; --image) {
      if (any_whole(0, 9) < 9) from.push_back(labels.size());
      labels.push_back(any_whole(0, any_whole(0, classes - 1)));
      groups.push_back(grouping == Grouping::any ? any_whole(1, group_count) : image);
    }
    RC_PRE(!from.empty());
  }

  std::vector<int> counts(const Indices& images) const {
    return count_labels(select(labels, images), classes);
  }

  std::size_t groups_in(const Indices& images) const {
    const std::vector<int> all = select(groups, images);
    return std::set(all.begin(), all.end()).size();
  }

  /// Each image is in exactly one part, and so is each group.
  void assert_partition(const std::vector<Indices>& parts) const {
    Indices all;
    std::size_t group_count = 0;
    for (const Indices& part : parts) {
      RC_ASSERT(std::ranges::is_sorted(part));
      all.insert(all.end(), part.begin(), part.end());
      group_count += groups_in(part);
    }
    std::ranges::sort(all);
    RC_ASSERT(all == from);
    RC_ASSERT(group_count == groups_in(from));
  }

  HoldOut held_out() const {
    Random random(seed);
    return hold_out(labels, groups, from, share, most_per_class, random);
  }

  std::vector<Indices> dealt() const {
    Random random(seed);
    return folds(labels, groups, from, static_cast<int>(fold_count), random);
  }

  int classes = any_whole(1, 6);
  std::vector<ClassId> labels;
  std::vector<int> groups;
  Indices from;
  double share = any_number(0.01, 0.5);
  int most_per_class = any_whole(1, 30);
  std::size_t fold_count = any_whole(2, 7);
  std::uint64_t seed = any_whole(0, 1000);
};

RC_GTEST_PROP(AnyHoldOut, KeepsGroupsWholeAndImagesOfEveryClass, ()) {
  const AnyData data(Grouping::any);
  const HoldOut split = data.held_out();
  data.assert_partition({split.kept, split.held});
  const std::vector<int> sizes = data.counts(data.from);
  const std::vector<int> kept = data.counts(split.kept);
  for (ClassId c = 0; c < data.classes; ++c) {
    RC_ASSERT(kept[c] >= (sizes[c] < fewest_to_spare_one ? sizes[c] : 1));
  }
}

RC_GTEST_PROP(AnyHoldOut, OfSingleImagesTakesEachClassesShare, ()) {
  const AnyData data(Grouping::none);
  const std::vector<int> sizes = data.counts(data.from);
  const std::vector<int> held = data.counts(data.held_out().held);
  for (ClassId c = 0; c < data.classes; ++c) {
    if (sizes[c] < fewest_to_spare_one) continue;
    const double wanted = std::clamp<double>(data.share * sizes[c], 1, data.most_per_class);
    RC_ASSERT(std::abs(held[c] - wanted) <= 0.5);
  }
}

RC_GTEST_PROP(AnyFolds, KeepGroupsWholeAndNoneIsEmpty, ()) {
  const AnyData data(Grouping::any);
  const std::vector<Indices> dealt = data.dealt();
  data.assert_partition(dealt);
  RC_ASSERT(dealt.size() == std::min(data.fold_count, data.groups_in(data.from)));
  RC_ASSERT(std::ranges::none_of(dealt, &Indices::empty));
}

RC_GTEST_PROP(AnyFolds, OfSingleImagesDifferByOneImageOfAClassAtMost, ()) {
  const AnyData data(Grouping::none);
  const std::vector<Indices> dealt = data.dealt();
  for (ClassId c = 0; c < data.classes; ++c) {
    std::set<int> counts;
    for (const Indices& fold : dealt) counts.insert(data.counts(fold)[c]);
    RC_ASSERT(*counts.rbegin() - *counts.begin() <= 1);
  }
}

RC_GTEST_PROP(AnySplit, IsBlindToOtherImagesAndToHowGroupsAreNumbered, ()) {
  const AnyData data(Grouping::any);
  AnyData other = data;
  for (std::size_t image = 0; image < data.labels.size(); ++image) {
    other.groups[image] = 1000 - data.groups[image];
    if (!std::ranges::binary_search(data.from, image)) other.labels[image] = any_whole(0, 9);
  }
  RC_ASSERT(other.held_out().held == data.held_out().held);
  RC_ASSERT(other.dealt() == data.dealt());
}

}  // namespace
}  // namespace cosen
