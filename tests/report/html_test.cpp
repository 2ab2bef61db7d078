#include "cosen/html.h"

#include <gmock/gmock.h>

#include <cmath>

#include "made_up.h"
#include "report/class_rows.h"

namespace cosen {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

/// The text from `start` up to `end`.
std::string part_of(const std::string& page, std::string_view start,
                    std::string_view end = "</section>") {
  const std::size_t from = page.find(start);
  return from == std::string::npos ? "" : page.substr(from, page.find(end, from) - from);
}

auto has_no_broken_number() {
  return Not(AnyOf(HasSubstr("nan "), HasSubstr("nan\""), HasSubstr("nan%"), HasSubstr("inf ")));
}

TEST(ResultsPage, FirstScreenHasTheGoalResultSourceWeakestClassAndFindings) {
  Results results = always_the_majority();
  results.findings = {"3 test images are copies."};
  const std::string header = part_of(to_html(results), "<header>", "</header>");
  EXPECT_THAT(header, AllOf(HasSubstr("Goal: the highest balanced accuracy"),
                            HasSubstr(R"(id="headline">50.0%<)"), HasSubstr("48.0% to 64.0%"),
                            HasSubstr("a test set of 1,000 images"),
                            HasSubstr("3 test images are copies.")));
  EXPECT_THAT(part_of(header, "Weakest", "</svg>"),
              AllOf(HasSubstr("scratch"), HasSubstr(">0.0%<")));
}

TEST(ResultsPage, HasEverySectionThatTheResultsFill) {
  const std::string full = to_html(full_results({"a", "b", "c"}));
  const std::string bare = to_html(always_the_majority());
  for (const std::string section : {"trade", "gallery", "calibration", "costs", "training"}) {
    EXPECT_THAT(full, HasSubstr("<section id=\"" + section));
    EXPECT_THAT(bare, Not(AnyOf(HasSubstr("id=\"" + section), HasSubstr("href=\"#" + section))));
  }
  EXPECT_THAT(part_of(full, "id=\"training"), AllOf(HasSubstr("90.0%"), HasSubstr("flatters")));
  EXPECT_THAT(part_of(full, "id=\"repeat"),
              AllOf(HasSubstr("cosen train photos/"), HasSubstr("1.2.3")));
}

TEST(ResultsPage, ConfusionRowsAreTrueClasses) {
  EXPECT_THAT(part_of(to_html(always_the_majority()), "id=\"confusions"),
              AllOf(HasSubstr("<bdi>scratch</bdi></b> taken for <b><bdi>good"),
                    HasSubstr("10 of 10 images (100.0%)")));
}

TEST(ResultsPage, MarksTheChosenTradeWhereItLiesOnTheAxes) {
  Results results = always_the_majority();
  results.metrics.trades = {{"scratch", {{0, 0}, {1, 1}}, {.recall = 0.5, .false_alarms = 0.25}}};
  // A quarter of the way from 56 to 342, and half of the way from 208 to 10.
  EXPECT_THAT(to_html(results), HasSubstr(R"(class="ring"><path class="marks" d="M127.5 109.0m)"));
}

TEST(ResultsPage, UsersTextStaysText) {
  const std::string markup = "\"><script>{{version}}\xff";
  Results results = full_results({markup, "b"});
  results.goal = results.training->plan = results.provenance.command = markup;
  results.exhibits.mistakes[0].name = results.exhibits.confusions[0].name = markup;
  results.findings = {markup};
  results.metrics.floors = {{markup, 0.9}};
  EXPECT_THAT(to_html(results), AllOf(HasSubstr("&quot;&gt;&lt;script&gt;{{version}}\ufffd"),
                                      Not(HasSubstr("<script")), Not(HasSubstr("\xff"))));
}

TEST(ResultsPage, WithoutPicturesNamesNoFile) {
  EXPECT_THAT(to_html(full_results({"a", "b"}, 3, "\x89PNG")),
              AllOf(HasSubstr("private-0.png"), HasSubstr("data:image/png;base64,iVBORw==")));
  EXPECT_THAT(to_html(full_results({"a", "b"}, 3, "")),
              Not(AnyOf(HasSubstr("private"), HasSubstr("data:image"))));
}

TEST(ResultsPage, StaysUnderFiveMegabytesWithAThousandLongNamesAndLargePictures) {
  std::vector<std::string> names = numbered_classes(1000);
  for (std::string& name : names) name.resize(255, 'x');
  const std::string page = to_html(full_results(names, 6, std::string(40'000, 'x')));
  EXPECT_LT(page.size(), 5'000'000);
  EXPECT_TRUE(page.contains(names[500]));
}

TEST(ResultsPage, GivesNoFigureWhenNothingWasMeasured) {
  Results results = full_results({"a", "b"}, 1);
  results.source = Source::none;
  results.metrics = {};
  EXPECT_THAT(to_html(results), AllOf(HasSubstr(R"(id="headline">Not measured<)"),
                                      Not(HasSubstr("Weakest")), has_no_broken_number()));
}

TEST(ResultsPage, NamesAClassThatTheModelLacks) {
  Results results = full_results({"a", "b"});
  results.metrics.classes.push_back({"newcomer", 4, false});
  results.metrics.confusion = {{9, 1, 0}, {2, 8, 0}, {4, 0, 0}};
  EXPECT_THAT(to_html(results),
              AllOf(HasSubstr(R"(Not measured: <span class="list"><bdi>newcomer)"),
                    HasSubstr("the model lacks this class")));
}

TEST(ResultsPage, DrawsAroundNumbersThatAreMissingOrAllTheSame) {
  Results results = full_results({"a", "b"});
  for (Epoch& epoch : results.training->epochs) epoch.learning_rate = 0.1;
  results.training->epochs[1].loss = NAN;
  results.training->epochs[2].costs = {0, 1, 1, 0};
  results.exhibits.separability[1] = NAN;
  results.exhibits.feature_map = {{1, 1, 0}};
  results.exhibits.mistakes[0].activation.assign(16, 1);
  EXPECT_THAT(to_html(results), has_no_broken_number());
}

TEST(MostConfused, OneMistakeInOneImageDoesNotOutrankMany) {
  Results results = full_results({"a", "b"});
  results.metrics.classes[0].images = 1;
  results.metrics.confusion = {{0, 1}, {80, 120}};
  EXPECT_THAT(most_confused(results),
              testing::ElementsAre(testing::FieldsAre(1, 0), testing::FieldsAre(0, 1)));
}

TEST(ComparisonPage, LeadsWithTheBestMethodAndSaysWhatIsNoise) {
  EXPECT_THAT(part_of(to_html(three_methods()), "<header>", "</header>"),
              AllOf(HasSubstr("balanced accuracy: cosen"), HasSubstr(R"(id="headline">85.0%<)"),
                    HasSubstr("between <b>cosen</b> and <b>logit-adjust</b>")));
}

TEST(ComparisonPage, TheLowestCostLeads) {
  Comparison comparison = three_methods();
  comparison.measures = {{"expected cost", true}};
  EXPECT_THAT(to_html(comparison),
              AllOf(HasSubstr("expected cost: ce"), HasSubstr(R"(id="headline">0.700<)")));
}

}  // namespace
}  // namespace cosen
