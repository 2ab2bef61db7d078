#include "train/plan.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/parallel.h"
#include "nn/catalogue.h"
#include "support/scratch.h"

namespace cosen {
namespace {

Workload photos(std::size_t images, int classes, int width = 640, int height = 480) {
  return {{width, height, false}, images, images, classes};
}

Plan plan_for(const Workload& workload, const PlanOptions& options = {}) {
  return make_plan(workload, options, {});
}

TEST(Plan, SmallPicturesTrainFromScratchAtTheirOwnSize) {
  const Plan plan = plan_for({{28, 28, true}, 30'000, 40'000, 10});
  EXPECT_EQ(plan.start, Start::scratch);
  EXPECT_EQ(plan.network.name, "compact");
  EXPECT_EQ(plan.network.input, (Shape{28, 28, 1}));
  EXPECT_EQ(plan.decoded, plan.network.input);
  EXPECT_GT(plan.recipe.epochs, 0);
}

TEST(Plan, OnlyARunFromScratchWithManyEpochsIsLong) {
  const Workload small = photos(10'000, 10, 32, 32);
  EXPECT_FALSE(plan_for(photos(50'000, 10, 32, 32)).is_long);
  EXPECT_FALSE(plan_for(small, {.time = 0.1}).is_long);
  EXPECT_TRUE(plan_for(small, {.time = 3600}).is_long);
  EXPECT_TRUE(plan_for(small, {.epochs = 100}).is_long);
  EXPECT_FALSE(plan_for(photos(3000, 4), {.epochs = 100}).is_long);
}

TEST(Plan, TimeToSpareGoesIntoAWiderNetwork) {
  const ThreadLimit limit(2);
  const Workload small = photos(10'000, 10, 32, 32);
  EXPECT_EQ(plan_for(small, {.time = 60}).network.name, "compact");
  EXPECT_EQ(plan_for(small, {.time = 3600}).network.name, "wide");
  EXPECT_EQ(plan_for(small, {.epochs = 5, .time = 3600}).network.name, "compact");
  EXPECT_EQ(plan_for(small, {.model = "compact", .time = 3600}).network.name, "compact");
}

TEST(Plan, MuonIsTheDefaultWhereItsStepsCostLittle) {
  const auto optimiser = [](const PlanOptions& options) {
    return name_of(plan_for(photos(10'000, 10, 32, 32), options).recipe.optimiser);
  };
  EXPECT_EQ(optimiser({}), "muon");
  EXPECT_EQ(optimiser({.batch_size = 7}), "sgd");
  EXPECT_EQ(optimiser({.model = "resnet50", .weights = "none"}), "sgd");
  EXPECT_EQ(optimiser({.batch_size = 7, .optimiser = "muon"}), "muon");
}

TEST(Plan, RatesFromScratchAreLoweredWhereSgdWouldOvershoot) {
  const auto expect_rates = [](PlanOptions options, double rate, float head_rate) {
    options.weights = "none";
    const Recipe recipe = plan_for(photos(1000, 10, 32, 32), options).recipe;
    EXPECT_EQ(recipe.learning_rate, rate) << options.model;
    EXPECT_FLOAT_EQ(recipe.optimiser.head_rate, head_rate) << options.model;
  };
  expect_rates({.model = "wide"}, 0.1, 1);
  expect_rates({.model = "compact", .batch_size = 32}, 0.1, 1);
  expect_rates({.model = "compact", .batch_size = 8}, 0.0125, 1);
  expect_rates({.model = "compact", .batch_size = 8, .learning_rate = 0.1}, 0.1, 1);
  expect_rates({.model = "resnet18", .batch_size = 48}, 0.075, 0.25);
  expect_rates({.model = "resnet50", .batch_size = 256}, 0.1, 1.0F / 16);
  expect_rates({.model = "resnet50", .batch_size = 8, .optimiser = "adamw"}, 0.004, 1);
  expect_rates({.model = "vgg16"}, 0.01, 1.0F / 32);
}

TEST(Plan, MuonTakesLargerBatchesOfManyImages) {
  EXPECT_EQ(plan_for(photos(3000, 10, 32, 32)).recipe.batch_size, 64);
  EXPECT_EQ(plan_for(photos(10'000, 10, 32, 32)).recipe.batch_size, 128);
  EXPECT_EQ(plan_for(photos(10'000, 10, 32, 32), {.optimiser = "sgd"}).recipe.batch_size, 64);
}

TEST(Plan, MuonIsRefusedWhereItWouldTurnNothing) {
  const Workload few = photos(200, 5);
  PlanOptions options{.optimiser = "muon"};
  EXPECT_THAT([&] { plan_for(few, options); }, fails_with("muon", "a head"));
  EXPECT_THAT([&] { make_vector_plan(few, 8, options); }, fails_with("muon", "a head"));
  options.freeze = "none";
  EXPECT_EQ(name_of(plan_for(few, options).recipe.optimiser), "muon");
  options.model = "vgg16";
  EXPECT_THAT([&] { plan_for(few, options); }, fails_with("muon", "vgg16"));
}

TEST(Plan, ABatchOfOneIsRefusedWhereBatchNormWouldSeeOneValue) {
  PlanOptions options{.model = "resnet18", .weights = "none", .image_size = 32, .batch_size = 1};
  EXPECT_THAT([&] { plan_for(photos(200, 5), options); }, fails_with("--batch-size 1", "layer4"));
  options.image_size = 64;
  EXPECT_EQ(plan_for(photos(200, 5), options).recipe.batch_size, 1);
}

TEST(Plan, AFewPhotosGetAHeadOnAFrozenNetwork) {
  const Plan plan = plan_for(photos(200, 5));
  EXPECT_EQ(plan.start, Start::head);
  EXPECT_NE(pretrained_repository(plan.network.name), "");
  EXPECT_EQ(plan.network.layers.back().operation, Operation(Dense{5}));
}

TEST(Plan, ThousandsOfPhotosFineTuneAndMoreLowerTheResolution) {
  const Plan some = plan_for(photos(3000, 4));
  const Plan many = plan_for(photos(30'000, 4));
  EXPECT_EQ(some.start, Start::pretrained);
  EXPECT_LT(many.network.input.pixels(), some.network.input.pixels());
}

TEST(Plan, PicturesKeepTheirProportionsUnlessTheSizeIsGiven) {
  const Workload strips = photos(200, 2, 1600, 400);
  const Shape input = plan_for(strips).network.input;
  EXPECT_NEAR(1.0 * input.width / input.height, 4, 0.5);
  EXPECT_EQ(plan_for(strips, {.image_size = 100}).network.input, (Shape{100, 100, 3}));
}

TEST(Plan, SmallPicturesAreStoredSmallAndEnlargedForImageNetWeights) {
  const Plan plan = plan_for(photos(500, 10, 32, 32), {.weights = "imagenet"});
  EXPECT_EQ(plan.decoded, (Shape{32, 32, 3}));
  EXPECT_GT(plan.network.input.width, 32);
}

TEST(Plan, OnlyATimeLimitMakesItDependOnTheMachine) {
  const auto on = [](int threads, const PlanOptions& options) {
    const ThreadLimit limit(threads);
    return plan_for(photos(5000, 4), options);
  };
  EXPECT_EQ(describe(on(1, {})), describe(on(64, {})));
  EXPECT_LT(multiplications(on(1, {.time = 120}).network),
            multiplications(on(64, {.time = 120}).network));
}

TEST(Plan, OptionsOverrideEveryChoice) {
  const Plan plan = plan_for(photos(200, 5), {.model = "resnet34",
                                              .freeze = "layer2",
                                              .image_size = 96,
                                              .epochs = 7,
                                              .batch_size = 10,
                                              .optimiser = "sgd",
                                              .learning_rate = 0.25,
                                              .weight_decay = 0});
  EXPECT_THAT(describe(plan), testing::MatchesRegex("resnet34 at 96 x 96 .*layer3.* 7 epochs"));
  EXPECT_EQ(plan.network.layers[plan.first_layer - 1].name, "layer2.3.bn2");
  EXPECT_EQ(plan.recipe.batch_size, 10);
  EXPECT_EQ(plan.recipe.optimiser.kind, Optimiser::Kind::sgd);
  EXPECT_EQ(plan.recipe.learning_rate, 0.25);
  EXPECT_EQ(plan.recipe.optimiser.weight_decay, 0);
  EXPECT_EQ(plan_for(photos(200, 5), {.weights = "none"}).start, Start::scratch);
}

TEST(Plan, AnEarlierRunKeepsItsNetworkAndGetsNewOutputs) {
  const Shape shape{20, 24, 3};
  const StartingPoint earlier{make_network("compact", shape, 2), {}, Preprocessing{shape}};
  const Plan plan = make_plan(photos(100, 7), {.weights = "run"}, earlier);
  EXPECT_EQ(plan.network, make_network("compact", shape, 7));
  EXPECT_THAT([&] { make_plan(photos(100, 7), {.model = "vgg16", .weights = "run"}, earlier); },
              fails_with("run", "compact", "vgg16"));
}

TEST(Plan, ImpossibleOptionsAreRefusedByName) {
  const auto planning = [](const PlanOptions& options) {
    return [options] { plan_for(photos(200, 5), options); };
  };
  EXPECT_THAT(planning({.weights = "none", .freeze = "all"}), fails_with("random weights"));
  EXPECT_THAT(planning({.freeze = "layer9"}), fails_with("--freeze", "layer9"));
  EXPECT_THAT(planning({.model = "resnet19"}), fails_with("--model", "resnet19"));
  EXPECT_THAT(planning({.image_size = 100'000}), fails_with("--image-size"));
  EXPECT_THAT(planning({.batch_size = -1}), fails_with("--batch-size"));
  EXPECT_THAT(planning({.optimiser = "adam"}), fails_with("--optimiser", "adamw"));
  EXPECT_THAT(planning({.learning_rate = std::nan("")}), fails_with("--learning-rate"));
}

TEST(Schedule, TheRateRisesToItsPeakAndFallsToZero) {
  std::vector<double> rates;
  for (int step = 0; step <= 1000; ++step) {
    rates.push_back(learning_rate_at({.learning_rate = 2}, step / 1000.0));
  }
  const auto peak = std::ranges::max_element(rates);
  EXPECT_NEAR(*peak, 2, 0.01);
  EXPECT_LT(rates.front(), 0.5);
  EXPECT_NEAR(rates.back(), 0, 0.01);
  EXPECT_TRUE(std::is_sorted(rates.begin(), peak));
  EXPECT_TRUE(std::is_sorted(peak, rates.end(), std::greater()));
}

TEST(Schedule, EndsByEpochsOrByTheClockWhicheverComesFirst) {
  EXPECT_EQ(Schedule(8, {}, 0).progress(2, 100, 1), 0.25);
  EXPECT_EQ(Schedule(8, 1e6, 0).progress(2, 100, 1), 0.25);
  EXPECT_EQ(Schedule(8, 1e-9, 0).progress(2, 100, 1), 1);
}

TEST(Schedule, AlwaysAllowsAFirstStep) { EXPECT_LT(Schedule(8, 1e-9, 1000).progress(0, 0, 1), 1); }

}  // namespace
}  // namespace cosen
