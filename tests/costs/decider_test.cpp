#include "costs/decider.h"

#include <cmath>

#include "costs/floors.h"
#include "costs/shares.h"
#include "costs/simulation.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<double> unequal_difficulty{3.5, 3, 1.2};

Decider fitted(const Goal& goal, const Evidence& evidence) {
  return make_decider(goal, Rule::fitted, Vector::Zero(goal.classes()), evidence);
}

Decider plain(const Goal& goal) {
  return make_method({.method = "ce"}, goal.counts, goal)->conclude({});
}

Rows outputs_for(std::initializer_list<float> probabilities) {
  Rows outputs(1, probabilities.size());
  std::ranges::transform(probabilities, outputs.data(), [](float p) { return std::log(p); });
  return outputs;
}

TEST(Decider, CostlyMissDecidesTheThirdClassAndTheTransposeTheFirst) {
  Goal goal = goal_for({70, 20, 10});
  goal.objective = Objective::cost;
  goal.costs = Matrix{{0, 1, 1}, {1, 0, 1}, {20, 20, 0}};
  const Rows outputs = outputs_for({0.7F, 0.2F, 0.1F});
  const Answer answer = plain(goal).decide(outputs)[0];
  EXPECT_EQ(answer.label, 2);
  EXPECT_NEAR(answer.confidence, 0.1, 1e-6);
  goal.costs.transposeInPlace();
  EXPECT_EQ(plain(goal).decide(outputs)[0].label, 0);
}

TEST(Decider, PlainTrainingEndsInArgmaxUntilOtherSharesAreStated) {
  const Decider decider = plain(goal_for({90, 10}));
  const Rows outputs = outputs_for({0.75F, 0.25F});
  EXPECT_EQ(decider.decide(outputs)[0].label, 0);
  EXPECT_NEAR(decider.decide(outputs)[0].confidence, 0.75, 1e-6);
  // Odds of 1:3 at shares of 1:9 are 12:1 at shares of 4:1.
  const Answer moved =
      decider.for_goal(goal_for({90, 10}, {.shares = "c1=0.8"})).decide(outputs)[0];
  EXPECT_EQ(moved.label, 1);
  EXPECT_NEAR(moved.confidence, 12.0 / 13, 1e-6);
}

TEST(Calibration, UndoesOverconfidenceAndBias) {
  const auto distorted = [](const std::vector<int>& counts, int seed) {
    Evidence evidence = draw_classes(counts, unequal_difficulty, seed);
    evidence.outputs = affine(evidence.outputs, 2, Vector{{2, 0, -2}});
    return evidence;
  };
  const Decider decider = fitted(goal_for({9000, 3000, 1000}), distorted({9000, 3000, 1000}, 1));
  EXPECT_NEAR(decider.scale, 0.5, 0.03);
  EXPECT_NEAR(decider.bias[2] - decider.bias[0], 2, 0.4);
  EXPECT_LT(measure_decider(decider, distorted({2000, 2000, 2000}, 2)).calibration.error, 0.03);
}

TEST(Calibration, FewImagesHardlySpoilAnIdealNetwork) {
  const std::vector<double> distances{2, 2, 2, 2};
  const Goal goal = goal_for({1000, 200, 40, 10});
  const Evidence test = draw_classes({500, 500, 500, 500}, distances, 0);
  const double ideal = measure_decider(fitted(goal, {}), test).balanced_accuracy.value;
  constexpr int runs = 10;
  double mean = 0;
  for (int seed = 1; seed <= runs; ++seed) {
    const Decider decider = fitted(goal, draw_classes({100, 20, 4, 1}, distances, seed));
    mean += measure_decider(decider, test).balanced_accuracy.value / runs;
  }
  EXPECT_GT(mean, ideal - 0.005);
}

TEST(Decider, AGoalThatNeedsAClassWithoutEvidenceIsDoubted) {
  const Evidence evidence = draw_classes({300, 300, 0}, unequal_difficulty, 1);
  const Decider decider = fitted(goal_for({900, 300, 100}), evidence);
  const Goal demanding =
      goal_for({900, 300, 100}, {.objective = "worst-class", .min_recall = {{"c2", 0.9}}});
  EXPECT_THAT(decider.for_goal(demanding).doubts(class_names(3)),
              ElementsAre(HasSubstr("there are 0"), HasSubstr("--objective worst-class")));
}

TEST(Decider, EachGoalBeatsTheBalancedRuleAtItsOwnFigureWithoutRetraining) {
  const std::vector<int> counts{2000, 1000, 400, 200, 200};
  const std::vector<double> distances{2, 2, 0, 2, 2};
  const Decider balanced = fitted(goal_for(counts), draw_classes(counts, distances, 1));
  const Evidence test = draw_classes(std::vector(5, 2000), distances, 2);
  const Rows probabilities = balanced.probabilities(test.outputs);
  const std::vector<Answer> answers = balanced.decide(test.outputs);
  for (const auto& [objective, gain] :
       {std::pair("worst-class", 0.02), {"f1", 0.01}, {"accuracy", 0.02}, {"g-mean", 0}}) {
    const Goal goal = goal_for(counts, {.objective = objective});
    const Metrics before = measure(class_names(5), test.labels, probabilities, answers, goal);
    EXPECT_GT(measure_decider(balanced.for_goal(goal), test).headline.estimate.value,
              before.headline.estimate.value + gain)
        << objective;
  }
}

TEST(Decider, UnsureImagesAreTheAskedShareAndHoldManyMistakes) {
  const Goal goal = goal_for({500, 500, 500}, {.unsure = 0.2});
  const Decider decider = fitted(goal, draw_classes(goal.counts, unequal_difficulty, 1));
  const ReviewMetrics review =
      measure_decider(decider, draw_classes({1000, 1000, 1000}, unequal_difficulty, 2)).review;
  EXPECT_NEAR(review.unsure, 600, 90);
  EXPECT_GT(review.unsure_mistakes, review.mistakes * 0.6);
}

TEST(Decider, KeepsABoundedSampleThatSparesRareClasses) {
  const Goal goal = goal_for({1000, 500, 10}, {.min_recall = {{"c1", 0.9}}});
  const Evidence sample = thin(draw_classes(goal.counts, unequal_difficulty, 1), goal, 3 * 210);
  EXPECT_THAT(count_labels(sample.labels, 3), ElementsAre(100, 500, 10));
}

TEST(Decider, DamagedFieldsAreRefused) {
  const Decider sound = fitted(goal_for({9, 9, 9}), draw_classes({3, 3, 3}, unequal_difficulty, 1));
  sound.validate("model");
  const std::vector<void (*)(Decider&)> damages{
      [](Decider& decider) { decider.bias.resize(2); },
      [](Decider& decider) { decider.scale = std::nan(""); },
      [](Decider& decider) { decider.held_out_labels[0] = 3; },
      [](Decider& decider) { decider.goal.floors.push_back({0, 0.9}); },
      [](Decider& decider) { decider.goal.objective = Objective::cost; }};
  for (const auto damage : damages) {
    Decider decider = sound;
    damage(decider);
    EXPECT_THAT([&] { decider.validate("model"); }, fails_with("model", "damaged"));
  }
}

TEST(Floors, SampleSizesMatchTheTablesOfToleranceLimits) {
  EXPECT_EQ(images_needed(0.9, 0.9), 22);
  EXPECT_EQ(images_needed(0.95, 0.95), 59);
  EXPECT_EQ(misses_allowed(58, 0.95, 0.95), -1);
  EXPECT_EQ(misses_allowed(92, 0.95, 0.95), 0);
  EXPECT_EQ(misses_allowed(93, 0.95, 0.95), 1);
  EXPECT_EQ(misses_allowed(124, 0.95, 0.95), 2);
}

TEST(Floors, TooFewImagesAreNamedWithHowManyItWouldTake) {
  const Goal goal = goal_for({500, 500, 80}, {.min_recall = {{"c0", 0.9}, {"c2", 0.9}}});
  EXPECT_THAT(fitted(goal, draw_classes({50, 50, 8}, {5, 5, 5}, 1)).doubts(class_names(3)),
              ElementsAre(AllOf(HasSubstr("\"c2\""), HasSubstr("takes 22"), HasSubstr("are 8"),
                                HasSubstr("74%"))));
}

TEST(Floors, EachOfTwoHoldsInNineRunsOfTenWithoutMuchToSpare) {
  const std::vector<double> distances{1.5, 3, 2.5};
  const Goal goal = goal_for(
      {900, 600, 600},
      {.objective = "accuracy", .min_recall = {{"c1", 0.9}, {"c2", 0.9}}, .shares = "c0=0.98"});
  const Evidence test = draw_classes({1, 3000, 3000}, distances, 0);
  constexpr int runs = 100;
  std::vector<int> hits(3);
  std::vector<int> held(3);
  for (int seed = 1; seed <= runs; ++seed) {
    const auto answers =
        fitted(goal, draw_classes({90, 60, 60}, distances, seed)).decide(test.outputs);
    std::vector<int> right(3);
    for (std::size_t i = 0; i < answers.size(); ++i)
      right[test.labels[i]] += answers[i].label == test.labels[i] ? 1 : 0;
    for (const ClassId label : {1, 2}) {
      held[label] += right[label] >= 2700 ? 1 : 0;
      hits[label] += right[label];
    }
  }
  for (const ClassId label : {1, 2}) {
    EXPECT_GE(held[label], 90);
    // The third lowest of 60 leaves 3/61 below it on average.
    EXPECT_NEAR(hits[label] / 3000.0 / runs, 58.0 / 61, 0.015);
  }
}

TEST(Floors, ThoseThatCannotHoldTogetherAreNamed) {
  const Goal goal = goal_for({900, 900}, {.min_recall = {{"c0", 0.9}, {"c1", 0.9}}});
  EXPECT_THAT(fitted(goal, draw_classes({99, 99}, {1, 1}, 1)).doubts(class_names(2)),
              testing::Contains(HasSubstr("together with the other floors")));
}

}  // namespace
}  // namespace cosen
