/// Where the figures come from, and what can change a model.
#include "api/fixture.h"

namespace cosen {
namespace {

using testing::ElementsAre;
using testing::Not;

class Honesty : public EitherBody {
 protected:
  std::string model_file(const std::filesystem::path& data) const {
    return content_of(saved(train(data, options).model, "model.safetensors"));
  }
};
INSTANTIATE_TEST_SUITE_P(, Honesty, testing::Values(Body::from_scratch, Body::frozen), body_name);

TEST_P(Honesty, SameSeedAndThreadsGiveTheSameFile) {
  const auto data = overlapping("data", 50, 15);
  options.threads = 2;
  const std::string first = model_file(data);
  EXPECT_TRUE(model_file(data) == first);
  options.seed = 1;
  EXPECT_FALSE(model_file(data) == first);
}

TEST_P(Honesty, TestLabelsCannotChangeTheModel) {
  const auto data = overlapping("data", 60, 30);
  options.goal = {.objective = "worst-class", .min_recall = {{"rare", 0.7}}};
  // The same pictures each time. One keeps a known label, or nothing could be measured.
  const auto model_tested_on = [&](const char* folder, const char* first, const char* second,
                                   const char* last) {
    options.data.test =
        write_classes(scratch, folder, {{first, 9, 100}, {second, 4, 150}, {last, 1, 150}}, 1);
    return model_file(data);
  };
  const std::string right = model_tested_on("right", "common", "rare", "rare");
  EXPECT_TRUE(model_tested_on("swapped", "rare", "common", "common") == right);
  EXPECT_TRUE(model_tested_on("partly-unknown", "a", "rare", "rare") == right);
  EXPECT_TRUE(model_tested_on("mostly-unknown", "a", "b", "common") == right);
}

TEST_P(Honesty, AGivenTestSetIsTheSourceAndAllOtherImagesTrain) {
  dark_and_light("data/train", 40, 20);
  dark_and_light("data/val", 6, 6, 1);
  dark_and_light("data/test", 7, 5, 2);
  const Results results = train(scratch / "data", options).results;
  EXPECT_EQ(results.source, Source::test_set);
  EXPECT_EQ(results.metrics.images, 12);
  EXPECT_THAT(results.training_images, ElementsAre(40, 20));
}

TEST_P(Honesty, EvaluatingOnTheTestSetRepeatsTheFiguresOfTraining) {
  overlapping("data/train", 60, 20);
  overlapping("data/test", 30, 30, 1);
  const cosen::Run run = train(scratch / "data", options);
  const Model model = Model::load(saved(run.model, "model.safetensors"));
  const Metrics again = model.evaluate(scratch / "data", evaluation).metrics;
  const Metrics& first = run.results.metrics;
  EXPECT_EQ(again.images, 60);
  EXPECT_EQ(again.confusion, first.confusion);
  EXPECT_EQ(again.review.unsure, first.review.unsure);
  EXPECT_NEAR(again.calibration.error, first.calibration.error, 1e-4);
}

TEST_P(Honesty, AFloorThatTooFewImagesSupportSaysHowManyItTakes) {
  options.goal.min_recall = {{"rare", 0.9}};
  // 0.9^22 is the first power below 0.1, and half of the class stays to be trained on.
  EXPECT_THAT(train(overlapping("data", 40, 30), options).results.findings, mention("takes 22"));
}

using Sources = ApiTest;

TEST_F(Sources, ASliceTakesWholePatients) {
  for (int patient = 0; patient < 12; ++patient) {
    const Look look{fmt::format("patient-{}", patient), 7, 20.0 * patient};
    write_classes(scratch, patient % 2 == 0 ? "data/even" : "data/odd", {look}, patient);
  }
  options.data.group_by = "subfolder";
  const Metrics metrics = train(scratch / "data", options).results.metrics;
  EXPECT_EQ(metrics.images, 2 * 7);
}

TEST_F(Sources, WithoutATestSetASliceIsMeasuredAndNotTrainedOn) {
  options.method.method = "ce";
  const auto data =
      write_classes(scratch, "data", {{"big", 60, 60}, {"small", 20, 130}, {"tiny", 3, 200}});
  const Results results = train(data, options).results;
  EXPECT_EQ(results.source, Source::untouched_slice);
  EXPECT_EQ(results.training.value().images_trained, 2 * (83 - results.metrics.images));
  EXPECT_THAT(results.training_images, ElementsAre(60 - class_named(results, "big").images,
                                                   20 - class_named(results, "small").images, 3));
  EXPECT_TRUE(class_named(results, "small").recall);
  EXPECT_FALSE(class_named(results, "tiny").recall);
}

TEST_F(Sources, AValidationSetIsNeverTheSource) {
  options.data.val = dark_and_light("val", 30, 30, 1);
  const Results results = train(dark_and_light("data", 20, 20), options).results;
  EXPECT_EQ(results.source, Source::untouched_slice);
  EXPECT_LT(results.metrics.images, 20);
  EXPECT_EQ(results.training.value().validation.value().images, 60);
}

TEST_F(Sources, AFrozenNetworkIsCrossValidatedOnEveryImageAndThenLearnsFromAll) {
  freeze();
  const Results results = train(dark_and_light("data", 40, 8), options).results;
  EXPECT_EQ(results.source, Source::cross_validation);
  EXPECT_EQ(results.metrics.images, 48);
  EXPECT_EQ(results.training.value().images_trained, 2 * 48);
}

TEST_F(Sources, CrossValidationFindsNothingInLabelsThatMeanNothing) {
  freeze();
  options.plan.epochs = 40;
  options.plan.weight_decay = 0;
  const auto data = write_classes(scratch, "data", {{"a", 30, 120, 30}, {"b", 30, 120, 30}});
  // Three standard errors above chance.
  EXPECT_LT(train(data, options).results.metrics.balanced_accuracy.value, 0.7);
}

TEST_F(Sources, StartingFromAnEarlierRunIsInDoubtUnlessATestSetIsGiven) {
  freeze();
  const auto data = dark_and_light("data", 12, 12);
  EXPECT_THAT(train(data, options).results.findings, mention("earlier run"));
  options.data.test = dark_and_light("test", 10, 10, 1);
  EXPECT_THAT(train(data, options).results.findings, Not(mention("earlier run")));
}

TEST_F(Sources, EvaluatingNeverMixesTrainingImagesInAndDoubtsThoseItMayHaveSeen) {
  const auto training = dark_and_light("data/train", 20, 10);
  dark_and_light("data/val", 4, 3, 1);
  const Model model = train(scratch / "data", options).model;
  const Results results = model.evaluate(scratch / "data", evaluation);
  EXPECT_EQ(results.metrics.images, 7);
  EXPECT_THAT(results.findings, mention("validation images"));
  EXPECT_THAT(model.evaluate(training, evaluation).findings, mention("as in training"));
  EXPECT_THAT(model.evaluate(dark_and_light("new", 20, 11, 2), evaluation).findings,
              Not(mention("flatter")));
}

}  // namespace
}  // namespace cosen
