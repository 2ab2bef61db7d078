#include "engine/cpu/portions.h"

#include <gmock/gmock.h>

#include <array>
#include <set>

namespace cosen::cpu {
namespace {

using testing::Each;
using testing::FieldsAre;
using testing::Optional;

TEST(Portions, HoldEachImageOnceUnderNumbersOfTheirOwn) {
  for (int images = 1; images < 100; ++images) {
    for (const auto [lanes, chunk] : {std::array{1, 1}, {2, 1}, {2, 3}, {3, 4}, {16, 1}}) {
      Portions portions(images, lanes, chunk);
      std::vector<int> visits(images);
      std::set<int> numbers;
      const auto visit = [&](Portion portion) {
        EXPECT_TRUE(numbers.insert(portion.index).second);
        for (int i = 0; i < portion.count; ++i) ++visits.at(portion.first + i);
      };
      for (int lane = 0; lane < portions.lanes(); ++lane) visit(portions.head(lane));
      while (const auto tail = portions.take_tail(0)) visit(*tail);

      EXPECT_THAT(visits, Each(1)) << images << " images on " << lanes << " lanes";
      EXPECT_LT(*numbers.rbegin(), most_portions(lanes));
      EXPECT_EQ(portions.has_tails(), *numbers.rbegin() >= portions.lanes());
    }
  }
}

TEST(Portions, GiveALaneItsOwnTailFirstAndThenAnothers) {
  Portions portions(32, 2, 1);
  EXPECT_THAT(portions.head(1), FieldsAre(1, 16, 12));
  EXPECT_THAT(portions.take_tail(1), Optional(FieldsAre(3, 28, 4)));
  EXPECT_THAT(portions.take_tail(1), Optional(FieldsAre(2, 12, 4)));
  EXPECT_FALSE(portions.take_tail(0));
}

}  // namespace
}  // namespace cosen::cpu
