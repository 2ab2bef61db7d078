#include "data/split.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "data/imbalance.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;

/// Images sorted by class, each a group of its own.
struct Data {
  explicit Data(const std::vector<int>& sizes) : classes(sizes.size()) {
    for (std::size_t c = 0; c < classes; ++c) labels.insert(labels.end(), sizes[c], c);
    all.resize(labels.size());
    std::ranges::iota(all, 0);
    groups.assign(all.begin(), all.end());
  }

  HoldOut hold(double share, int most = 1000, int seed = 0) const {
    Random random(seed);
    return hold_out(labels, groups, all, share, most, random);
  }

  std::vector<Indices> deal(int count, int seed = 0) const {
    Random random(seed);
    return folds(labels, groups, all, count, random);
  }

  std::vector<int> counts(const Indices& images) const {
    return count_labels(select(labels, images), classes);
  }

  /// Whether the splits hold every image once, and no group twice.
  bool is_parted_by(const std::vector<Indices>& splits) const {
    Indices images;
    std::set<std::pair<int, std::size_t>> placed;
    for (std::size_t split = 0; split < splits.size(); ++split) {
      for (const std::size_t image : splits[split]) {
        images.push_back(image);
        placed.emplace(groups[image], split);
      }
    }
    std::ranges::sort(images);
    return images == all && placed.size() == std::set(groups.begin(), groups.end()).size();
  }

  std::size_t classes;
  std::vector<ClassId> labels;
  std::vector<int> groups;
  Indices all;
};

/// 60 patients with ten common images each. Ten of them have two rare images as well.
Data patients() {
  Data data({600, 20});
  for (int i = 0; i < 620; ++i) data.groups[i] = i < 600 ? i / 10 : (i - 600) / 2;
  return data;
}

TEST(HoldOut, EachClassGivesItsShareWithinTheLimit) {
  const Data data({1000, 100, 20});
  EXPECT_THAT(data.counts(data.hold(0.2).held), ElementsAre(200, 20, 4));
  EXPECT_THAT(data.counts(data.hold(0.2, 50).held), ElementsAre(50, 20, 4));
  EXPECT_THAT(data.hold(0).held, ElementsAre());
}

TEST(HoldOut, TinyClassesTrainWholeAndEveryClassKeepsImages) {
  const Data data({50, 5, 4, 0, 2, 1});
  EXPECT_THAT(data.counts(data.hold(0.04).held), ElementsAre(2, 1, 0, 0, 0, 0));
  EXPECT_THAT(data.counts(data.hold(1).kept), ElementsAre(1, 1, 4, 0, 2, 1));
}

TEST(HoldOut, GroupsStayWholeAndTheRareClassGetsItsShare) {
  const Data data = patients();
  for (int seed = 0; seed < 20; ++seed) {
    const HoldOut split = data.hold(0.2, 1000, seed);
    EXPECT_TRUE(data.is_parted_by({split.kept, split.held}));
    EXPECT_THAT(data.counts(split.held), ElementsAre(120, 4));
  }
}

TEST(HoldOut, ClassOfLargeGroupsSparesItsSmallestUnlessItHasOnlyOne) {
  Data data({100, 100});
  for (int i = 0; i < 200; ++i) data.groups[i] = i < 100 ? static_cast<int>(i < 30) : 2;
  EXPECT_THAT(data.counts(data.hold(0.1).held), ElementsAre(30, 0));
}

TEST(Splits, DependOnTheSeedAndNotOnOtherImages) {
  const Data data = patients();
  Data larger = data;
  for (int& group : larger.groups) group = 1000 - group;
  larger.labels.push_back(7);
  larger.groups.push_back(1000);
  EXPECT_EQ(data.hold(0.2).held, larger.hold(0.2).held);
  EXPECT_EQ(data.deal(5), larger.deal(5));
  EXPECT_NE(data.hold(0.2).held, data.hold(0.2, 1000, 1).held);
  EXPECT_NE(data.deal(5), data.deal(5, 1));
}

TEST(Folds, EachClassIsSpreadEvenly) {
  const Data data({100, 12, 2, 1});
  const std::vector<Indices> dealt = data.deal(5);
  EXPECT_TRUE(data.is_parted_by(dealt));
  for (const Indices& fold : dealt) {
    EXPECT_THAT(data.counts(fold), ElementsAre(20, AllOf(Ge(2), Le(3)), Le(1), Le(1)));
  }
}

TEST(Folds, GroupsStayWholeAndTheRareClassReachesEveryFold) {
  const Data data = patients();
  const std::vector<Indices> dealt = data.deal(5);
  EXPECT_TRUE(data.is_parted_by(dealt));
  for (const Indices& fold : dealt) EXPECT_THAT(data.counts(fold), ElementsAre(120, 4));
}

TEST(Folds, NoneIsEmptyWhenGroupsAreFew) {
  EXPECT_THAT(Data({2, 1}).deal(5), AllOf(testing::SizeIs(3), Each(testing::SizeIs(1))));
}

/// The class sizes of one part after cutting classes "0", "1"... of `size` images in each part.
std::vector<int> sizes_after(std::string_view imbalance, int classes, int size,
                             Part part = Part::train, int seed = 0) {
  Listing listing;
  for (int i = 0; i < classes * size; ++i) {
    for (const Part given : {Part::train, Part::test}) {
      listing.samples.push_back({.label = std::to_string(i % classes), .part = given});
    }
  }
  std::vector<int> sizes(classes);
  for (const Sample& sample : cut_to_imbalance(listing, imbalance, seed).samples) {
    if (sample.part == part) ++sizes[std::stoi(sample.label)];
  }
  return sizes;
}

TEST(Imbalance, LongTailHasThePublishedProfileOfCifar10) {
  EXPECT_THAT(sizes_after("100", 10, 5000),
              ElementsAre(5000, 2997, 1796, 1077, 645, 387, 232, 139, 83, 50));
}

TEST(Imbalance, ShuffledTailFollowsTheSeed) {
  const std::vector<int> sizes = sizes_after("32:shuffled", 6, 32);
  EXPECT_THAT(sizes, testing::UnorderedElementsAre(32, 16, 8, 4, 2, 1));
  EXPECT_EQ(sizes, sizes_after("32:shuffled", 6, 32));
  EXPECT_NE(sizes, sizes_after("32:shuffled", 6, 32, Part::train, 1));
}

TEST(Imbalance, EveryOtherClassIsCutInNumericOrderButNeverEmptied) {
  EXPECT_THAT(sizes_after("odd=0.1", 12, 30),
              ElementsAre(30, 3, 30, 3, 30, 3, 30, 3, 30, 3, 30, 3));
  EXPECT_THAT(sizes_after("even=0.001", 3, 30), ElementsAre(1, 30, 1));
}

TEST(Imbalance, TestImagesAreLeftAlone) {
  EXPECT_THAT(sizes_after("10", 3, 20, Part::test), Each(20));
}

TEST(Imbalance, OtherFormsAreRefusedWithExamples) {
  for (const char* text : {"0.1", "odd", "odd=10", "even=0", "100:1", "nan", "inf", "odd=nan"}) {
    EXPECT_THAT([&] { sizes_after(text, 2, 2); }, fails_with(text, "odd=0.1"));
  }
}

}  // namespace
}  // namespace cosen
