#include "costs/goal.h"

#include <cmath>

#include "support/scratch.h"

namespace cosen {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

const std::vector<std::string> pets{"cat", "dog", "émeu, wild"};
const std::vector<int> counts{60, 30, 10};

template <typename Table>
std::vector<double> values(const Table& table) {
  return {table.data(), table.data() + table.size()};
}

std::vector<double> shares(const GoalOptions& options) {
  return values(make_goal(options, pets, counts).shares());
}

std::vector<double> read(std::string_view text,
                         const std::vector<std::string>& names = {"a", "b"}) {
  const Scratch scratch;
  const std::vector<int> one_each(names.size(), 1);
  return values(make_goal({.costs = scratch.write("costs.csv", text)}, names, one_each).costs);
}

auto reading(std::string_view text) {
  return [text] { read(text); };
}

auto making(const GoalOptions& options) {
  return [options] { make_goal(options, pets, counts); };
}

TEST(Goal, SharesFollowTheObjectiveUnlessStated) {
  EXPECT_THAT(shares({}), testing::Each(DoubleEq(1.0 / 3)));
  EXPECT_THAT(shares({.objective = "f1"}), ElementsAre(0.6, 0.3, 0.1));
  EXPECT_THAT(shares({.shares = "training"}), ElementsAre(0.6, 0.3, 0.1));
}

TEST(Goal, UnnamedClassesDivideTheRemainingShareAsInTraining) {
  EXPECT_THAT(shares({.shares = "émeu, wild=0.4"}),
              ElementsAre(DoubleEq(0.4), DoubleEq(0.2), DoubleEq(0.4)));
  EXPECT_THAT(shares({.shares = "dog=0.75, cat=0.25"}), ElementsAre(0.25, 0.75, 0));
}

TEST(Goal, BadOptionsAreRefusedByName) {
  EXPECT_THAT(making({.objective = "balanse"}), fails_with("Did you mean \"balanced\""));
  EXPECT_THAT(making({.objective = "cost"}), fails_with("--costs FILE"));
  EXPECT_THAT(making({.objective = "f1", .costs = "costs.csv"}), fails_with("two different goals"));
  EXPECT_THAT(making({.min_recall = {{"cat", 95}}}), fails_with("cat=95", "below 1"));
  EXPECT_THAT(making({.min_recall = {{"cat", std::nan("")}}}), fails_with("below 1"));
  EXPECT_THAT(making({.min_recall = {{"cart", 0.9}}}), fails_with("Did you mean \"cat\""));
  EXPECT_THAT(making({.confidence = 90}), fails_with("--confidence 90"));
  EXPECT_THAT(making({.unsure = 2}), fails_with("--unsure 2"));
  EXPECT_THAT(making({.shares = "cat=0.9,dog=0.9"}), fails_with("add up to 1.8"));
  EXPECT_THAT(making({.shares = "cat=lots"}), fails_with("cat=lots", "from 0 to 1"));
  EXPECT_THAT(making({.shares = "cat=0.1,cat=0.2"}), fails_with("twice"));
  EXPECT_THAT(making({.shares = "even"}), fails_with("CLASS=SHARE"));
}

TEST(Goal, OverrideKeepsWhatItDoesNotState) {
  const Goal stored = make_goal({.min_recall = {{"dog", 0.95}}, .confidence = 0.8}, pets, counts);
  EXPECT_EQ(describe(override_goal(stored, {.objective = "accuracy"}, pets), pets),
            "the highest accuracy at training class shares, with recall of at least 95% for dog "
            "(80% confidence)");
  EXPECT_EQ(describe(override_goal(stored, {.min_recall = {{"dog", 0}}}, pets), pets),
            "the highest balanced accuracy");
}

TEST(CostFile, EveryWayOfSavingGivesTheSameMatrix) {
  for (const std::string_view text : {
           ",a,b\na,0,1.5\nb,20,0\n",
           "\xEF\xBB\xBFtrue,a,b\r\na,0,1.5\r\nb,20,0\r\n",
           ";a;b\na;0;1,5\nb;20;0\n",
           "\ta\tb\na\t0\t1.5\nb\t20\t0",
           "Costs in euros\n\n,a,b\n\na,0,1.5\n,,\nb,20,0\n\nAgreed in May\n",
           ",A,B\nA,0,1.5\nB,20,0\n",
           ",b,a\nb,0,20\na,1.5,0\n",
           ",a,b\na,,1.5\nb,20,\n",
           "a,b\na,0,1.5\nb,20,0\n",
           ",a,b,Remarks,By\na,0,1.5,a second look\nb,20,0,,Ann\n",
           ",,a,b\n,a,0,1.5\n,b,20,0\n",
       }) {
    EXPECT_THAT(read(text), ElementsAre(0, 1.5, 20, 0)) << text;
  }
}

TEST(CostFile, NamesThatAreNumbersOrDifferOnlyInCaseStayNames) {
  EXPECT_THAT(read(",1,0\n1,0,7\n0,1,0\n", {"0", "1"}), ElementsAre(0, 1, 7, 0));
  EXPECT_THAT(read(",a,A\na,0,7\nA,1,0\n", {"A", "a"}), ElementsAre(0, 1, 7, 0));
}

TEST(CostFile, AccentsMatchHoweverTheyAreEncoded) {
  EXPECT_THAT(read(",\u00e9,b\n\u00e9,0,7\nb,1,0\n", {"e\u0301", "b"}), ElementsAre(0, 7, 1, 0));
}

TEST(CostFile, FaultsAreRefusedByRowAndColumn) {
  EXPECT_THAT(reading(",a,b\na,0,-1\nb,1,0\n"), fails_with("row 2, column \"b\"", "negative"));
  EXPECT_THAT(reading(",a,b\na,0,1\nb,NaN,0\n"), fails_with("row 3, column \"a\"", "not a number"));
  EXPECT_THAT(reading(",a,b\na,0,1e300\nb,1,0\n"), fails_with("row 2", "too large"));
  EXPECT_THAT(reading(",a,b\na,0\nb,1,0\n"), fails_with("row 2, column \"b\"", "empty"));
  EXPECT_THAT(reading(",a,b\na,0,1,5\nb,1,0\n"), fails_with("row 2", "more cells"));
  EXPECT_THAT(reading(",a,b,why\na,0,1,5\nb,1,0\n"), fails_with("column 4", "\"why\""));
  EXPECT_THAT(reading(",a,x\na,0,1\nb,1,0\n"), fails_with("row 1, column 3", "\"x\""));
  EXPECT_THAT(reading(",a,b\na,0,1\nx,1,0\n"), fails_with("row 3", "\"x\""));
  EXPECT_THAT(reading(",a\na,0\nb,1\n"), fails_with("no column", "\"b\""));
  EXPECT_THAT(reading(",a,b\na,0,1\n"), fails_with("no row", "\"b\""));
  EXPECT_THAT(reading(",a,b\na,0,1\na,0,2\nb,1,0\n"), fails_with("row 3", "twice"));
  EXPECT_THAT(reading("0,1\n1,0\n"), fails_with("names none of the classes"));
  EXPECT_THAT(reading(",a,b\n"), fails_with("no costs"));
  EXPECT_THAT(reading(",a,b\na,0,0\nb,0,0\n"), fails_with("no answer costs more"));
}

}  // namespace
}  // namespace cosen
