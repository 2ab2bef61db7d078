#include "costs/metrics.h"

#include <cmath>

#include "costs/simulation.h"
#include "costs/statistics.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using Confusion = std::vector<std::vector<int>>;

/// Images with the given confusion matrix, each answered with a probability of 0.9.
Metrics measure_confusion(const Confusion& confusion, const Goal& goal) {
  std::vector<ClassId> labels;
  std::vector<Answer> answers;
  for (ClassId truth = 0; truth < std::ssize(confusion); ++truth) {
    for (ClassId answer = 0; answer < goal.classes(); ++answer) {
      labels.insert(labels.end(), confusion[truth][answer], truth);
      answers.insert(answers.end(), confusion[truth][answer], {answer});
    }
  }
  Rows probabilities = Rows::Constant(labels.size(), goal.classes(), 0.1F / (goal.classes() - 1));
  for (std::size_t i = 0; i < answers.size(); ++i) probabilities(i, answers[i].label) = 0.9F;
  return measure(class_names(confusion.size()), labels, probabilities, answers, goal);
}

TEST(Metrics, MatchHandCalculations) {
  const Metrics metrics = measure_confusion({{8, 2}, {2, 3}}, goal_for({90, 10}));
  EXPECT_EQ(metrics.images, 15);
  EXPECT_DOUBLE_EQ(metrics.balanced_accuracy.value, 0.7);
  EXPECT_DOUBLE_EQ(metrics.accuracy.value, 11.0 / 15);
  EXPECT_DOUBLE_EQ(metrics.worst_recall.value, 0.6);
  EXPECT_DOUBLE_EQ(metrics.g_mean.value, std::sqrt(0.48));
  EXPECT_DOUBLE_EQ(metrics.auc->value, 0.7);
  EXPECT_NEAR(metrics.calibration.error, 0.9 - 0.7, 1e-6);

  const Metrics lopsided = measure_confusion({{9, 1}, {3, 2}}, goal_for({90, 10}));
  EXPECT_DOUBLE_EQ(lopsided.macro_precision.value, (9.0 / 12 + 2.0 / 3) / 2);
  EXPECT_DOUBLE_EQ(lopsided.macro_f1.value, (18.0 / 22 + 4.0 / 8) / 2);
  EXPECT_EQ(lopsided.confusion, (Confusion{{9, 1}, {3, 2}}));
}

TEST(Metrics, HeadlineUsesTheGoalsSharesNotTheTestSets) {
  const Confusion confusion{{8, 2}, {4, 6}};
  const auto headline = [&](const Goal& goal) {
    return measure_confusion(confusion, goal).headline;
  };
  EXPECT_DOUBLE_EQ(headline(goal_for({90, 10}, {.objective = "accuracy"})).estimate.value,
                   0.72 + 0.06);
  EXPECT_DOUBLE_EQ(headline(goal_for({90, 10}, {.objective = "f1"})).estimate.value,
                   (1.44 / 1.66 + 0.12 / 0.34) / 2);
  Goal goal = goal_for({90, 10});
  goal.objective = Objective::cost;
  goal.costs = Matrix{{0, 1}, {20, 0}};
  EXPECT_DOUBLE_EQ(headline(goal).estimate.value, 0.9 * 0.2 + 0.1 * 0.4 * 20);
  EXPECT_TRUE(headline(goal).is_cost);
}

TEST(Metrics, AlwaysSayingTheMajorityLeadsWithFiftyPercent) {
  const Metrics metrics = measure_confusion({{99, 0}, {1, 0}}, goal_for({99, 1}));
  EXPECT_EQ(metrics.headline.name, "balanced accuracy");
  EXPECT_EQ(metrics.headline.estimate.value, 0.5);
  EXPECT_EQ(metrics.classes[1].recall->value, 0);
  EXPECT_FALSE(metrics.classes[1].precision);
  EXPECT_EQ(metrics.g_mean.value, 0);
  EXPECT_GT(metrics.g_mean.high, 0.5);
}

TEST(Metrics, ClassWithoutImagesOrUnknownToTheModelChangesNoOtherFigure) {
  const Metrics metrics =
      measure_confusion({{8, 2, 0}, {2, 3, 0}, {0, 0, 0}, {7, 1, 1}}, goal_for({90, 10, 5}));
  EXPECT_EQ(metrics.images, 15);
  EXPECT_DOUBLE_EQ(metrics.balanced_accuracy.value, 0.7);
  EXPECT_DOUBLE_EQ(metrics.classes[0].precision->value, 0.8);
  EXPECT_FALSE(metrics.classes[2].recall);
  EXPECT_FALSE(metrics.classes[3].recall);
  EXPECT_FALSE(metrics.classes[3].in_model);
  EXPECT_EQ(metrics.classes[3].images, 9);
  EXPECT_THAT([] { measure_confusion({{0, 0}, {0, 0}, {1, 0}}, goal_for({9, 1})); },
              fails_with("nothing to measure"));
}

TEST(Metrics, PerfectScoresOnFewImagesKeepWideIntervals) {
  const Metrics metrics = measure_confusion({{50, 0}, {0, 5}}, goal_for({90, 10}));
  EXPECT_NEAR(metrics.classes[1].recall->low, 0.5655, 1e-4);  // Wilson's limit for 5 of 5.
  for (const Estimate& figure : {metrics.balanced_accuracy, metrics.worst_recall, metrics.g_mean,
                                 metrics.macro_f1, metrics.macro_precision, *metrics.auc}) {
    EXPECT_LT(figure.low, 0.85);
    EXPECT_DOUBLE_EQ(figure.high, 1);
  }
}

TEST(Metrics, IntervalsCoverTheTruthWithASmallClass) {
  const std::vector<int> images{200, 30, 5};
  const std::vector<double> recalls{0.95, 0.8, 0.7};
  Random random = random_stream(0, "test");
  const auto covers = [](const Estimate& figure, double truth) {
    return figure.low <= truth && truth <= figure.high ? 1 : 0;
  };
  constexpr int runs = 500;
  std::vector<int> covered(3);
  for (int run = 0; run < runs; ++run) {
    Confusion confusion(3, std::vector<int>(3));
    for (ClassId label = 0; label < 3; ++label) {
      confusion[label][label] = std::binomial_distribution(images[label], recalls[label])(random);
      confusion[label][(label + 1) % 3] = images[label] - confusion[label][label];
    }
    const Metrics metrics = measure_confusion(confusion, goal_for(images));
    covered[0] += covers(metrics.balanced_accuracy, (0.95 + 0.8 + 0.7) / 3);
    covered[1] += covers(metrics.g_mean, std::cbrt(0.95 * 0.8 * 0.7));
    covered[2] += covers(metrics.worst_recall, 0.7);
  }
  EXPECT_THAT(covered, testing::Each(testing::Ge(0.93 * runs)));
}

TEST(Metrics, TradeCurveFloorAndReviewOfARareClass) {
  const Rows probabilities{{0.9F, 0.1F}, {0.8F, 0.2F}, {0.6F, 0.4F}, {0.7F, 0.3F}, {0.2F, 0.8F}};
  const std::vector<ClassId> labels{0, 0, 0, 1, 1};
  const std::vector<Answer> answers{{0}, {0}, {.unsure = true}, {.unsure = true}, {1}};
  const Metrics metrics = measure(class_names(2), labels, probabilities, answers,
                                  goal_for({90, 10}, {.min_recall = {{"c1", 0.9}}}));
  using testing::FieldsAre;
  ASSERT_EQ(metrics.trades.size(), 1);
  EXPECT_EQ(metrics.trades[0].name, "c1");
  EXPECT_THAT(metrics.trades[0].points,
              testing::ElementsAre(FieldsAre(0, 0), FieldsAre(0.5, 0), FieldsAre(1, 1.0 / 3)));
  EXPECT_THAT(metrics.trades[0].chosen, FieldsAre(0.5, 0));
  EXPECT_DOUBLE_EQ(metrics.auc->value, 5.0 / 6);
  EXPECT_EQ(metrics.floors.at(0).achieved->value, 0.5);
  EXPECT_THAT(metrics.review, FieldsAre(2, 1, 1, testing::Field(&Estimate::value, 1)));
}

TEST(Statistics, MeanHasStudentsInterval) {
  const Mean mean = mean_over_runs(std::vector{1.0, 2.0, 3.0});
  EXPECT_EQ(mean.estimate.value, 2);
  EXPECT_NEAR(mean.estimate.high, 2 + 4.303 / std::sqrt(3), 1e-3);
}

TEST(Statistics, PairingFindsASteadyGainThatTheSeedsWouldHide) {
  const std::vector baseline{0.5, 0.7, 0.9};
  EXPECT_FALSE(paired_difference(std::vector{0.52, 0.721, 0.919}, baseline).within_noise());
  EXPECT_TRUE(paired_difference(std::vector{0.56, 0.68, 0.92}, baseline).within_noise());
  EXPECT_TRUE(paired_difference(std::vector{0.9}, std::vector{0.1}).within_noise());
}

}  // namespace
}  // namespace cosen
