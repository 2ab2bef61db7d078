#include "train/roles.h"

#include <gmock/gmock.h>

#include <set>

#include "data/split.h"

namespace cosen {
namespace {

using testing::Each;
using testing::Gt;
using testing::IsEmpty;

class RolesTest : public testing::TestWithParam<Start> {
 protected:
  RolesTest() {
    task.classes = {"common", "rare", "other"};
    task.plan.start = GetParam();
  }

  /// Adds images that stand alone or, given a `group`, belong together.
  void add(ClassId label, int images, Part part = Part::train, std::optional<int> group = {}) {
    for (int image = 0; image < images; ++image) {
      data.groups.push_back(group ? -1 - *group : static_cast<int>(data.labels.size()));
      data.labels.push_back(label);
      data.parts.push_back(part);
    }
  }

  Roles roles_for(const Indices& pool, std::vector<Floor> floors = {}, int seed = 0) const {
    return assign_roles(task, pool, {.floors = std::move(floors), .counts = counts_in(pool)}, true,
                        seed);
  }

  std::vector<int> counts_in(const Indices& images) const {
    return count_labels(select(data.labels, images), task.classes.size());
  }

  /// Every image is in some group, so this also finds an image that is in both.
  bool share_a_group(const Indices& some, const Indices& others) const {
    const std::vector<int> listed = select(data.groups, some);
    const std::set<int> groups(listed.begin(), listed.end());
    return std::ranges::any_of(others,
                               [&](auto image) { return groups.contains(data.groups[image]); });
  }

  static bool frozen() { return GetParam() == Start::head; }

  Task task;
  Dataset& data = task.data;
};

INSTANTIATE_TEST_SUITE_P(, RolesTest, testing::Values(Start::scratch, Start::head),
                         [](const auto& start) {
                           return start.param == Start::head ? "Frozen" : "FromScratch";
                         });

TEST_P(RolesTest, TestImagesAndLeakedOnesStayOutOfThePool) {
  for (const Part part : {Part::test, Part::train, Part::leaked, Part::validation}) {
    for (const ClassId label : {0, 1, 2}) add(label, 10, part);
  }
  add(3, 5, Part::validation);  // of a class that is not trained
  const Measurement measurement = plan_measurement(task, 0);
  EXPECT_EQ(measurement.source, Source::test_set);
  EXPECT_THAT(measurement.folds, testing::ElementsAre(data.in(Part::test)));
  EXPECT_EQ(measurement.pool.size(), 60);
  EXPECT_FALSE(share_a_group(measurement.pool, merged(data.in(Part::test), data.in(Part::leaked))));
}

TEST_P(RolesTest, NoGroupIsBothLearnedAndMeasuredOrHeldOut) {
  for (int patient = 0; patient < 60; ++patient) {
    add(0, 6, Part::train, patient);
    add(1 + patient % 2, patient % 3, Part::train, patient);
  }
  for (int seed = 0; seed < 5; ++seed) {
    const auto [source, pool, measured] = plan_measurement(task, seed);
    EXPECT_EQ(source, frozen() ? Source::cross_validation : Source::untouched_slice);
    for (const Indices& fold : measured) {
      EXPECT_FALSE(share_a_group(fold, frozen() ? without(pool, fold) : pool));
    }
    for (const std::vector<Floor>& floors : {std::vector<Floor>{}, {{1, 0.8}}}) {
      const Roles roles = roles_for(pool, floors, seed);
      EXPECT_EQ(merged(roles.training, roles.held_out), pool);
      EXPECT_FALSE(share_a_group(roles.training, roles.held_out));
      for (const Indices& fold : roles.folds) {
        EXPECT_FALSE(share_a_group(fold, without(roles.training, fold)));
      }
    }
  }
}

TEST_P(RolesTest, AScarceClassSparesAtMostATwentieth) {
  add(0, 1000);
  add(1, 20);
  add(2, 1);
  const Roles roles = roles_for(data.in(Part::train));
  EXPECT_THAT(counts_in(roles.training), testing::ElementsAre(Gt(700), Gt(18), 1));
  EXPECT_THAT(counts_in(roles.training), Each(Gt(0)));
}

TEST_P(RolesTest, AMethodThatNeedsNoEvidenceTrainsOnThePool) {
  for (const ClassId label : {0, 1, 2}) add(label, 50);
  const Indices pool = data.in(Part::train);
  const Roles roles = assign_roles(task, pool, {.counts = counts_in(pool)}, false, 0);
  EXPECT_EQ(roles.training, pool);
  EXPECT_THAT(roles.folds, IsEmpty());
}

TEST_P(RolesTest, ImagesThatSetAFloorAreNeverTrainedOn) {
  add(0, 200);
  add(1, 60);
  add(2, 20);
  const Roles roles = roles_for(data.in(Part::train), {{1, 0.9}});
  // 0.9^22 is the first power below 0.1.
  EXPECT_GE(counts_in(roles.held_out)[1], 22);
  // Out-of-fold outputs are evidence too, and the final head trains on those images.
  for (const Indices& fold : roles.folds) EXPECT_EQ(counts_in(fold)[1], 0);
}

TEST_P(RolesTest, AFloorLeavesEveryClassSomethingToTrainOn) {
  for (int patient = 0; patient < 2; ++patient) {
    add(0, 30, Part::train, patient);
    add(1, 30, Part::train, patient);
  }
  add(2, 10, Part::train, 0);
  for (int seed = 0; seed < 8; ++seed) {
    const Roles roles = roles_for(data.in(Part::train), {{0, 0.9}, {1, 0.99}}, seed);
    EXPECT_THAT(counts_in(roles.training), Each(Gt(0))) << seed;
  }
}

}  // namespace
}  // namespace cosen
