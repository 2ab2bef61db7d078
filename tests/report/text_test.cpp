#include "cosen/text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "cosen/printable.h"
#include "cosen/terminal_monitor.h"
#include "made_up.h"
#include "report/text_table.h"
#include "report/wording.h"

namespace cosen {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Printable, SpellsOutWhatWouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\u009b"), R"(a\x1b[2J\x0d\x0a\x9b)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\u202e)");
  EXPECT_EQ(printable("caf\xe9"), "caf\ufffd");
  EXPECT_EQ(printable("café 猫 <b>"), "café 猫 <b>");
}

TEST(Printable, ShorteningKeepsBothEndsAndWholeCharacters) {
  EXPECT_EQ(shortened("abcdefghij", 10), "abcdefghij");
  EXPECT_EQ(shortened("abcdefghij", 7), "abc…hij");
  EXPECT_EQ(shortened("一二三四五六", 7), "一…六");
}

TEST(TextTable, LinesUpWideAndCombiningCharacters) {
  TextTable table("<>");
  table.add({"猫猫", "1"});
  table.add({"e\u0301", "100"});
  EXPECT_EQ(table.text(), "猫猫    1\ne\u0301     100\n");
}

TEST(Wording, NeverRoundsAMistakeAway) {
  EXPECT_EQ(percent(0.8734), "87.3%");
  EXPECT_EQ(percent(0.9997), "99.97%");
  EXPECT_EQ(percent(1), "100.0%");
}

TEST(Wording, TellsTimeInItsTwoLargestUnits) {
  EXPECT_EQ(duration(59.4), "59 s");
  EXPECT_EQ(duration(59.6), "1 min 00 s");
  EXPECT_EQ(duration(7500), "2 h 05 min");
}

TEST(ResultsText, AMajorityModelLeadsWithFiftyPercentAndRecallZero) {
  EXPECT_THAT(to_text(always_the_majority()),
              StartsWith("Balanced accuracy 50.0% (95% interval 48.0% to 64.0%)\n"
                         "Measured on a test set of 1,000 images.\n"
                         "\n"
                         "class    recall     95% interval  precision  measured on  trained on\n"
                         "good     100.0%  99.6% to 100.0%      99.0%          990       9,900\n"
                         "scratch    0.0%    0.0% to 28.0%          –           10         100\n"));
}

TEST(ResultsText, StatesTheGoalsOwnFigureAndEachFloor) {
  Results results = always_the_majority();
  results.metrics.headline = {"expected cost", {0.2, 0.1, 0.35}, true};
  results.metrics.floors = {{"scratch", 0.9, 0.9, Estimate{0, 0, 0.28}}};
  EXPECT_THAT(to_text(results),
              HasSubstr("Expected cost 0.200 (95% interval 0.100 to 0.350)\n"
                        "scratch: recall 0.0% (0.0% to 28.0%) misses the floor of 90.0%\n"));
}

TEST(ResultsText, AThousandClassesFitOnAScreenWithTheWeakestAndTheUnmeasured) {
  Results results = full_results(numbered_classes(1000), 0);
  results.metrics.classes[5].recall.reset();
  const std::string text = to_text(results);
  EXPECT_LT(std::ranges::count(text, '\n'), 50);
  EXPECT_THAT(text, AllOf(HasSubstr("class 999 "), ContainsRegex("class 5 +– +not measured"),
                          Not(HasSubstr("class 0 "))));
}

TEST(ResultsText, GivesNoFigureWhenNothingWasMeasured) {
  Results results = always_the_majority();
  results.source = Source::none;
  EXPECT_THAT(to_text(results), AllOf(StartsWith("Nothing was measured"), Not(HasSubstr("%"))));
}

TEST(ResultsText, NamesAndFindingsCannotSteerTheTerminal) {
  Results results = full_results({"\x1b[2J", "b"});
  results.findings = {"\x1b[2J is small."};
  results.metrics.floors = {{"\x1b[2J", 0.9}};
  EXPECT_THAT(to_text(results), Not(HasSubstr("\x1b")));
}

TEST(ComparisonText, SaysWhichDifferencesAreNoiseAndEndsWithRecall) {
  EXPECT_THAT(
      to_text(three_methods()),
      EndsWith("balanced accuracy   mean    95% interval           against cosen\n"
               "ce                 70.0%  68.0% to 72.0%  -15.0 (-18.0 to -12.0)  worse\n"
               "cosen              85.0%  83.0% to 87.0%                          reference\n"
               "logit-adjust       84.0%  82.0% to 86.0%     -1.0 (-4.0 to +2.0)  within noise\n"
               "\n"
               "recall   trained on      ce  cosen  logit-adjust\n"
               "good          9,900  100.0%  90.0%         92.0%\n"
               "scratch         100   40.0%  80.0%         76.0%\n"));
}

TEST(ComparisonText, ALowerCostIsBetterAndOneSeedHasNoInterval) {
  Comparison comparison = three_methods();
  comparison.measures = {{"expected cost", true}};
  comparison.methods[0].standings[0] = {{0.7}, {0.7, NAN, NAN}, Estimate{-0.15, NAN, NAN}, false};
  EXPECT_THAT(to_text(comparison), ContainsRegex("ce +0.700 +-0.150  better"));
  comparison.methods[0].standings[0].within_noise = true;
  EXPECT_THAT(to_text(comparison), ContainsRegex("ce +0.700 +-0.150  needs more seeds"));
}

TEST(InspectionText, DrawsCountsAsBarsWithTheSmallestStillVisible) {
  const Inspection inspection = {.classes = {{"rare", 1}, {"common", 3000}, {"tenth", 300}},
                                 .imbalance = 3000,
                                 .sizes = {{64, 48, 3301}}};
  EXPECT_EQ(to_text(inspection),
            "3,301 images in 3 classes, imbalance 3000.0 to 1\n"
            "Sizes: 64x48 (3,301)\n"
            "\n"
            "class   images\n"
            "common   3,000  ██████████████████████████████\n"
            "tenth      300  ███\n"
            "rare         1  ▏\n"
            "\n"
            "No problems found.\n");
}

TEST(InspectionText, NamesTheFirstCasesOfEachProblemAndCountsTheRest) {
  Inspection inspection = {.conflicts = {{{"a.png", "b.png"}, {"cat", "dog"}}},
                           .leaks = {{"c.png", "test/d.png", true}}};
  for (const std::string& name : numbered_classes(1000)) inspection.classes.push_back({name, 5});
  inspection.unreadable.assign(500, {"\x1b.jpg", "it is empty"});
  const std::string text = to_text(inspection);
  EXPECT_THAT(text, AllOf(HasSubstr("Unreadable files (500)\n  \\x1b.jpg: it is empty\n"),
                          HasSubstr("… 490 more"), HasSubstr("… 970 more"),
                          HasSubstr("a.png (cat), b.png (dog)"),
                          HasSubstr("c.png is a copy of test/d.png")));
  EXPECT_LT(std::ranges::count(text, '\n'), 60);
}

struct TerminalMonitor : testing::Test {
  Monitor make(bool is_terminal) {
    return terminal_monitor(out, is_terminal, [this] { return time; });
  }

  std::ostringstream out;
  std::chrono::steady_clock::time_point time;
};

TEST_F(TerminalMonitor, KeepsOneBarWithTheTimeLeftBelowTheNotes) {
  const Monitor monitor = make(true);
  monitor.progress("Training", 0);
  time += 45s;
  monitor.progress("Training", 0.5);
  monitor.warn("odd\x1b");
  monitor.progress("Training", 1);
  const std::string bar = "Training ▕███████████           ▏ 50%, 45 s left";
  EXPECT_EQ(out.str(), "\r\x1b[K" + bar + "\r\x1b[KWarning: odd\\x1b\n" + bar + "\r\x1b[K");
}

TEST_F(TerminalMonitor, TakesItsBarAwayWhenAJobStopsEarly) {
  {
    const Monitor monitor = make(true);
    time += 1s;
    monitor.progress("Training", 0.5);
  }
  EXPECT_THAT(out.str(), EndsWith("50%\r\x1b[K"));
}

TEST_F(TerminalMonitor, GivesALogOnlyAFewPlainLines) {
  const Monitor monitor = make(false);
  monitor.note("Found 3 classes.");
  for (int second = 0; second <= 32; ++second, time += 1s)
    monitor.progress("Training", second / 32.0);
  EXPECT_EQ(out.str(), "Found 3 classes.\nTraining: 46%, 17 s left\nTraining: 93%, 2 s left\n");
}

}  // namespace
}  // namespace cosen
