#include "cosen/json.h"

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "made_up.h"

namespace cosen {
namespace {

using Json = nlohmann::json;

Json parsed(const auto& outcome) { return Json::parse(to_json(outcome)); }

TEST(ResultsJson, HoldsFiguresAsPlainNumbersBesideTheirIntervals) {
  Json json = parsed(always_the_majority());
  EXPECT_EQ(json["balanced_accuracy"], 0.5);
  EXPECT_EQ(json["balanced_accuracy_interval"], Json({0.48, 0.64}));
  EXPECT_EQ(json["accuracy"], 0.99);
  EXPECT_EQ(json["source"], "test_set");
  EXPECT_EQ(json["confusion"], Json::parse("[[990, 0], [10, 0]]"));
  EXPECT_EQ(json["classes"][1], Json::parse(R"({"name": "scratch", "in_model": true, "images": 10,
      "recall": 0, "recall_interval": [0, 0.28], "precision": null, "precision_interval": null,
      "training_images": 100})"));
}

TEST(ResultsJson, HoldsEveryEpochsCostsAndKeepsValidationApart) {
  Json json = parsed(full_results({"a", "b"}));
  EXPECT_EQ(json["images_trained"], 12'345);
  EXPECT_EQ(json["epochs"][0]["costs"], Json::parse("[[1, 1], [1, 1]]"));
  EXPECT_EQ(json["epochs"][1]["costs"], Json::parse("[[1, 0.1], [1, 0.1]]"));
  EXPECT_EQ(json["epochs"][2]["cost_diagonal"], Json({1, 0.04642}));
  EXPECT_EQ(json["balanced_accuracy"], 0.781);
  EXPECT_EQ(json["validation"]["balanced_accuracy"], 0.9);
  EXPECT_THAT(json["validation"]["note"].get<std::string>(), testing::HasSubstr("flatter"));
}

TEST(ResultsJson, WithManyClassesKeepsTheLastCostMatrixAndEveryDiagonal) {
  const std::string text = to_json(full_results(numbered_classes(1000), 6));
  EXPECT_LT(text.size(), 30'000'000);
  const auto count = [&](std::string_view part) {
    int found = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
  };
  EXPECT_EQ(count(R"("cost_diagonal": [)"), 6);
  EXPECT_EQ(count(R"("costs": [)"), 2);
  EXPECT_GT(text.rfind(R"("costs": [)"), text.find(R"("epoch": 6)"));
}

TEST(ResultsJson, HasNullsAndNotZerosWhenNothingWasMeasured) {
  Results results = always_the_majority();
  results.source = Source::none;
  const Json json = parsed(results);
  EXPECT_EQ(json.at("source"), "none");
  EXPECT_TRUE(json.at("balanced_accuracy").is_null());
  EXPECT_TRUE(json.at("confusion").is_null());
  EXPECT_TRUE(json.at("classes").at(1).at("recall").is_null());
}

TEST(ResultsJson, StaysValidWithOddNamesAndNumbers) {
  Results results = full_results({"caf\xe9", "\"=1\"\n"});
  results.provenance.settings = {{"\xff", "\xff"}};
  results.training->epochs[0].loss = NAN;
  results.exhibits.separability[1] = NAN;
  Json json = parsed(results);
  EXPECT_EQ(json["classes"][0]["name"], "caf\ufffd");
  EXPECT_EQ(json["classes"][1]["name"], "\"=1\"\n");
  EXPECT_TRUE(json["epochs"][0].at("loss").is_null());
  EXPECT_TRUE(json["separability"][0].at(1).is_null());
}

TEST(ComparisonJson, HoldsEachSeedAndThePairedDifference) {
  Json json = parsed(three_methods());
  EXPECT_EQ(json["reference"], "cosen");
  Json& plain = json["methods"][0]["measures"]["balanced accuracy"];
  EXPECT_EQ(plain["values"], Json({0.69, 0.71}));
  EXPECT_EQ(plain["difference_interval"], Json({-0.18, -0.12}));
  EXPECT_EQ(plain["within_noise"], false);
}

TEST(InspectionJson, ListsEveryCase) {
  Inspection inspection = {.classes = {{"cat", 5, 2, 1}},
                           .conflicts = {{{"a", "b"}, {"cat", "dog"}}}};
  inspection.unreadable.assign(500, {"a.jpg", "it is empty"});
  Json json = parsed(inspection);
  EXPECT_EQ(json["classes"],
            Json::parse(R"([{"name": "cat", "train": 5, "validation": 2, "test": 1}])"));
  EXPECT_EQ(json["conflicts"], Json::parse(R"([{"names": ["a", "b"], "labels": ["cat", "dog"]}])"));
  EXPECT_EQ(json["unreadable"].size(), 500);
  EXPECT_EQ(json["leaks"], Json::array());
}

}  // namespace
}  // namespace cosen
