/// Training on awkward data, from earlier runs, and for goals.
#include <cmath>

#include "api/fixture.h"
#include "costs/method.h"

namespace cosen {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Truly;

bool is_finite(float value) { return std::isfinite(value); }

using Awkward = EitherBody;
INSTANTIATE_TEST_SUITE_P(, Awkward, testing::Values(Body::from_scratch, Body::frozen), body_name);

TEST_P(Awkward, EveryMethodTrainsOnClassesOf50And2And1And0Images) {
  const auto data = write_classes(
      scratch, "data", {{"fifty", 50, 60}, {"two", 2, 130}, {"one", 1, 200}, {"none", 0, 0}});
  for (const std::string& method : method_names()) {
    SCOPED_TRACE(method);
    options.method.method = method;
    const auto [model, results] = train(data, options);
    EXPECT_THAT(model.classes(), ElementsAre("fifty", "one", "two"));
    EXPECT_THAT(results.findings, mention("\"none\""));
    for (const Epoch& epoch : results.training.value().epochs) {
      EXPECT_TRUE(std::isfinite(epoch.loss));
      EXPECT_THAT(epoch.costs, Each(Truly(is_finite)));
    }
    const Model loaded = Model::load(saved(model, "model.safetensors"));
    EXPECT_THAT(predict(loaded, data / "one").at(0).probabilities,
                testing::AllOf(testing::SizeIs(3), Each(Truly(is_finite))));
  }
}

TEST_P(Awkward, SixtyFiveImagesAllTrainInBatchesOf64) {
  options.plan.batch_size = 64;
  options.method.method = "weighted";
  options.data.test = dark_and_light("test", 3, 3, 1);
  const Results results = train(dark_and_light("data", 60, 5), options).results;
  EXPECT_EQ(results.training.value().images_trained, 2 * 65);
}

TEST_P(Awkward, ThreeImagesInAllTrain) {
  const auto data = dark_and_light("data", 2, 1);
  const auto [model, results] = train(data, options);
  EXPECT_EQ(results.training.value().images_trained, 2 * 3);
  EXPECT_EQ(results.source, GetParam() == Body::frozen ? Source::cross_validation : Source::none);
  EXPECT_EQ(predict(model, data).size(), 3);
  EXPECT_THAT(to_html(results), HasSubstr("Not measured"));
}

TEST_P(Awkward, ClassesMissingFromOrOnlyInHeldOutSetsLeaveTheOthersFigures) {
  const auto data =
      write_classes(scratch, "data", {{"b", 30, 60, 25}, {"c", 20, 130, 25}, {"d", 10, 200, 25}});
  options.data.val = write_classes(scratch, "val", {{"c", 8, 130}, {"only-val", 3, 10}}, 1);
  const Look c{"c", 10, 130, 25};
  const Look d{"d", 10, 200, 25};
  options.data.test = write_classes(scratch, "full", {c, d, {"b", 10, 60, 25}}, 2);
  const Results full = train(data, options).results;
  options.data.test = write_classes(scratch, "odd", {c, d, {"a", 4, 240}, {"b", 0, 0}}, 2);
  const Results odd = train(data, options).results;

  EXPECT_THAT(odd.classes, ElementsAre("b", "c", "d"));
  EXPECT_EQ(recall_of(odd, "c"), recall_of(full, "c"));
  EXPECT_EQ(recall_of(odd, "d"), recall_of(full, "d"));
  EXPECT_NEAR(odd.metrics.balanced_accuracy.value,
              (recall_of(full, "c") + recall_of(full, "d")) / 2, 1e-9);
  for (const std::string name : {"a", "b", "only-val"}) {
    EXPECT_FALSE(class_named(odd, name).recall) << name;
    EXPECT_THAT(odd.findings, mention('"' + name + '"'));
  }
}

using Train = ApiTest;

TEST_F(Train, AModelThatAlwaysSaysTheMajorityScoresOneHalf) {
  freeze();
  options.method.method = "ce";
  options.plan.epochs = 10;
  const std::vector<Look> alike{{"common", 198, 120}, {"rare", 2, 120}};
  options.data.test = write_classes(scratch, "test", alike, 1);
  const Results results = train(write_classes(scratch, "data", alike), options).results;
  EXPECT_NEAR(results.metrics.accuracy.value, 0.99, 1e-9);
  EXPECT_EQ(recall_of(results, "rare"), 0);
  EXPECT_THAT(to_text(results), testing::StartsWith("Balanced accuracy 50.0%"));
}

TEST_F(Train, UnreadableFilesAreNamedBeforeTrainingAndCounted) {
  const auto data = dark_and_light("data", 10, 10);
  scratch.write("data/dark/notes.jpg", "no picture");
  std::vector<std::string> lines;
  const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
  EXPECT_EQ(train(data, options, {keep, keep}).results.unreadable, 1);
  EXPECT_THAT(lines.at(0), HasSubstr("notes.jpg"));
}

TEST_F(Train, AWrongMethodIsRefusedBeforeTheDataIsRead) {
  options.method.method = "focsl";
  EXPECT_THAT([&] { train(scratch / "absent", options); }, fails_with("focsl", "focal"));
}

TEST_F(Train, TooHighALearningRateIsAnErrorAndNoModel) {
  options.plan = {.epochs = 20, .batch_size = 4, .learning_rate = 100, .weight_decay = 100};
  EXPECT_THAT([&] { train(dark_and_light("data", 20, 20), options); }, fails_with("diverged"));
}

TEST_F(Train, TheModelKeepsItsCrop) {
  options.data.crop = "0,0,8,8";
  const auto data = write_classes(scratch, "data", {{"a", 10, 60}, {"b", 10, 190}}, 0, 16);
  const auto file = saved(train(data, options).model, "cropped.safetensors");
  // Only the lower half differs.
  const std::string top = "P5 16 16 255\n" + std::string(128, 'd');
  scratch.write("new/1.pgm", top + std::string(128, '\x01'));
  scratch.write("new/2.pgm", top + std::string(128, '\xff'));
  const auto ignores_the_rest = [&](const Model& model) {
    const std::vector<Prediction> both = predict(model, scratch / "new");
    return testing::Value(both.at(0).probabilities,
                          testing::Pointwise(testing::FloatNear(1e-6F), both.at(1).probabilities));
  };
  EXPECT_TRUE(ignores_the_rest(Model::load(file)));

  options.plan.weights = file;
  options.data.crop = "";
  EXPECT_TRUE(ignores_the_rest(train(data, options).model));
  options.data.crop = "none";
  EXPECT_FALSE(ignores_the_rest(train(data, options).model));
}

using Goals = ApiTest;

TEST_F(Goals, CosenBeatsPlainTrainingOnImbalancedData) {
  const auto data = overlapping("data", 400, 16);
  options.data.test = overlapping("test", 150, 150, 1);
  options.plan.epochs = 4;
  const double learned = train(data, options).results.metrics.balanced_accuracy.value;
  options.method.method = "ce";
  const double plain = train(data, options).results.metrics.balanced_accuracy.value;
  // In theory 84%, against 63% for the best rule at the training shares.
  EXPECT_GT(learned, 0.75);
  EXPECT_GT(learned, plain + 0.05);
}

using Floors = EitherBody;
INSTANTIATE_TEST_SUITE_P(, Floors, testing::Values(Body::from_scratch, Body::frozen), body_name);

TEST_P(Floors, HoldOnNewImagesWithoutGivingUpTheOtherClass) {
  options.goal = {.min_recall = {{"rare", 0.92}}, .confidence = 0.99};
  options.data.test = overlapping("test", 100, 300, 1);
  const Results results = train(overlapping("data", 200, 160), options).results;
  EXPECT_THAT(results.findings, testing::Not(mention("promised")));
  EXPECT_GE(results.metrics.floors.at(0).achieved.value().value, 0.92);
  EXPECT_GT(recall_of(results, "common"), 0.1);
}

TEST_F(Goals, AnotherGoalNeedsNoRetraining) {
  freeze();
  options.plan.epochs = 6;
  const Model model = train(overlapping("data", 150, 50), options).model;
  const auto test = overlapping("test", 150, 150, 1);
  const auto under = [&](const GoalOptions& goal) {
    return model.with_goal(goal).evaluate(test, evaluation);
  };
  const Results balanced = model.evaluate(test, evaluation);
  const double recall = recall_of(balanced, "rare");
  EXPECT_EQ(under({}).metrics.confusion, balanced.metrics.confusion);

  const Results costly =
      under({.costs = scratch.write("costs.csv", ",common,rare\ncommon,0,1\nrare,50,0\n")});
  EXPECT_EQ(costly.metrics.headline.name, "expected cost");
  EXPECT_GT(recall_of(costly, "rare"), recall);
  EXPECT_GT(recall_of(under({.min_recall = {{"rare", 0.95}}}), "rare"), recall);
  EXPECT_LT(recall_of(under({.objective = "accuracy", .shares = "rare=0.05"}), "rare"), recall);
  EXPECT_THAT([&] { under({.min_recall = {{"rarr", 0.9}}}); }, fails_with("rarr", "rare"));
}

class EarlierRun : public ApiTest {
 protected:
  /// Learns three other classes from `model`, with each choice of what to freeze.
  void expect_to_learn_from(const Model& model) {
    const auto look = [](int images) {
      return std::vector<Look>{{"x", images, 40}, {"y", images, 125}, {"z", images, 210}};
    };
    const auto data = write_classes(scratch, "other", look(20), 1);
    options.data.test = write_classes(scratch, "test", look(10), 2);
    options.method = {};
    options.plan = {.weights = saved(model, "start.safetensors"), .epochs = 8, .batch_size = 8};
    for (const char* stage : {"all", "layer1", "none"}) {
      options.plan.freeze = stage;
      const Model next = Model::load(saved(train(data, options).model, "next.safetensors"));
      EXPECT_THAT(next.classes(), ElementsAre("x", "y", "z"));
      EXPECT_GT(next.evaluate(options.data.test, evaluation).metrics.accuracy.value, 0.6) << stage;
    }
  }

  Model earlier() const { return train(dark_and_light("data", 40, 40), options).model; }
};

TEST_F(EarlierRun, TakesNewClasses) { expect_to_learn_from(earlier()); }

TEST_F(EarlierRun, MayItselfHaveBeenFrozen) {
  freeze();
  expect_to_learn_from(earlier());
}

TEST_F(EarlierRun, MayHaveHiddenLayers) {
  options.method.method = "sosr";
  expect_to_learn_from(earlier());
}

TEST_F(EarlierRun, ThatSeesOnlyGreySaysSoOfColourPictures) {
  freeze();
  scratch.write("colour/red/1.ppm", "P6 1 1 255\n\xf0\x10\x10");
  scratch.write("colour/green/1.ppm", "P6 1 1 255\n\x10\xf0\x10");
  EXPECT_THAT(train(scratch / "colour", options).results.findings, mention("colours are lost"));
}

}  // namespace
}  // namespace cosen
