#include "costs/method.h"

#include <cmath>
#include <set>

#include "costs/methods/autoencoder.h"
#include "costs/separability.h"
#include "costs/simulation.h"
#include "support/scratch.h"

namespace cosen {
namespace {

std::unique_ptr<Method> method_for(const MethodOptions& options, const std::vector<int>& counts) {
  return make_method(options, counts, goal_for(counts));
}

Goal with_costs(const std::vector<int>& counts, const Matrix& costs) {
  Goal goal = goal_for(counts);
  goal.objective = Objective::cost;
  goal.costs = costs;
  return goal;
}

double loss_of(const Method& method, const Rows& outputs, const std::vector<ClassId>& labels) {
  Rows gradient;
  return method.loss(outputs, labels, gradient);
}

void expect_finite_differences(Rows& point, const Rows& gradient,
                               const std::function<double()>& value) {
  constexpr float step = 0.002F;
  for (Eigen::Index i = 0; i < point.size(); ++i) {
    float& coordinate = point.data()[i];
    const float middle = coordinate;
    coordinate = middle + step;
    const double above = value();
    coordinate = middle - step;
    const double below = value();
    coordinate = middle;
    EXPECT_NEAR(gradient.data()[i], (above - below) / (2 * step), 1e-3) << "coordinate " << i;
  }
}

std::vector<MethodOptions> every_method_and_loss() {
  std::vector<MethodOptions> all{{.margin = 1}};
  for (const std::string& name : method_names()) all.push_back({.method = name});
  for (const char* name : {"cosen", "cosen-paper", "weighted"}) {
    for (const char* loss : {"mse", "hinge"}) all.push_back({.method = name, .loss = loss});
  }
  return all;
}

TEST(EveryMethod, GradientMatchesFiniteDifferences) {
  const Evidence held_out = draw_classes({20, 8, 3}, {2, 1, 2}, 1);
  for (const MethodOptions& options : every_method_and_loss()) {
    SCOPED_TRACE(options.method + " " + options.loss);
    const auto method = method_for(options, {200, 80, 30});
    method->update_costs(held_out, 0.8);
    Rows outputs{
        {0.3F, -1.4F, 0.8F}, {1.6F, 0.2F, -0.5F}, {-0.7F, 2.1F, 0.4F}, {0.1F, 0.6F, -2.2F}};
    const std::vector<ClassId> labels{0, 0, 1, 2};
    Rows gradient;
    method->loss(outputs, labels, gradient);
    EXPECT_FALSE(gradient.isZero(0.01F));
    expect_finite_differences(outputs, gradient, [&] { return loss_of(*method, outputs, labels); });
  }
}

void expect_finite_training(const MethodOptions& options, const Goal& goal,
                            const Evidence& held_out) {
  Evidence training = draw_classes(goal.counts, {2, 2, 2, 2}, 1);
  const auto method = make_method(options, goal.counts, goal);
  for (const double progress : {0.0, 0.4, 0.8}) method->update_costs(held_out, progress);
  EXPECT_GT(method->costs().minCoeff(), 0);
  EXPECT_EQ(method->costs().maxCoeff(), 1);
  Rows gradient;
  EXPECT_TRUE(std::isfinite(method->loss(50 * training.outputs, training.labels, gradient)));
  EXPECT_TRUE(gradient.allFinite());
  EXPECT_TRUE(std::isfinite(method->score(held_out)));
  const Decider decider = method->conclude(held_out);
  decider.validate("decider");
  EXPECT_TRUE(std::isfinite(measure_decider(decider, training).calibration.error));

  Random random = random_stream(0, "test");
  method->add_samples(training.features, training.labels, random);
  EXPECT_TRUE(training.features.allFinite());
  EXPECT_THAT(count_labels(select(training.labels, method->draw_epoch(training.labels, random)), 4),
              testing::ElementsAre(testing::Gt(0), testing::Gt(0), testing::Gt(0), 0));
}

TEST(EveryMethod, StaysFiniteWithClassesOfFiftyTwoOneAndNoImages) {
  const std::vector<int> counts{50, 2, 1, 0};
  std::vector<Goal> goals{
      with_costs(counts, Matrix{{0, 1, 1, 0}, {0, 0, 0, 0}, {1e9, 1, 0, 1}, {1, 1, 1, 0}}),
      goal_for(counts, {.objective = "worst-class", .min_recall = {{"c1", 0.9}, {"c2", 0.9}}})};
  for (const char* objective : {"balanced", "f1", "g-mean"})
    goals.push_back(goal_for(counts, {.objective = objective}));
  for (const MethodOptions& options : every_method_and_loss()) {
    for (const Goal& goal : goals) {
      SCOPED_TRACE(options.method + " " + options.loss + " for " + describe(goal, class_names(4)));
      expect_finite_training(options, goal, {});
      expect_finite_training(options, goal, draw_classes({5, 1, 0, 0}, {2, 2, 2, 2}, 2));
    }
  }
}

/// All that one epoch of `method` shows to its trainer. The evidence gets better and worse in turn.
auto one_epoch(Method& method, int epoch, int epochs) {
  const double distance = epoch % 2 == 0 ? 1 : 3;
  const Evidence evidence = draw_classes({20, 8, 3}, {distance, 1, distance}, epoch);
  const bool wanted_features = method.wants_features();
  const Vector bias = method.conclude(evidence).bias;
  method.update_costs(epoch == 0 ? Evidence() : evidence, static_cast<double>(epoch) / epochs);
  Random random = random_stream(epoch, "test");
  return std::tuple(wanted_features, bias, method.costs(),
                    method.draw_epoch(evidence.labels, random),
                    loss_of(method, evidence.outputs, evidence.labels));
}

TEST(EveryMethod, GoesOnBitForBitFromItsRestoredState) {
  constexpr int epochs = 12;
  const Goal goal = goal_for({200, 30, 2}, {.objective = "worst-class"});
  for (const MethodOptions& options : every_method_and_loss()) {
    const auto unbroken = make_method(options, goal.counts, goal);
    for (int epoch = 0; epoch < epochs; ++epoch) {
      const auto restored = make_method(options, goal.counts, goal);
      restored->restore(unbroken->state());
      ASSERT_EQ(one_epoch(*restored, epoch, epochs), one_epoch(*unbroken, epoch, epochs))
          << options.method << " in epoch " << epoch;
    }
  }
}

TEST(EveryMethod, RefusesAStateOfAnotherShapeAndKeepsItsOwn) {
  const auto method = method_for({}, {9, 1});
  const MethodState before = method->state();
  const auto restoring = [&](const MethodState& state) {
    return [&, state] { method->restore(state); };
  };
  EXPECT_THAT(restoring(method_for({.method = "ce"}, {9, 1})->state()),
              fails_with("another method"));
  EXPECT_THAT(restoring(method_for({}, {9, 3, 1})->state()), fails_with("3 numbers", "2 are due"));
  for (const double bad : {1e10, std::nan("")}) {
    MethodState damaged = before;
    damaged["correction"] = {1, 2};
    damaged["epochs_done"] = {bad};
    EXPECT_THAT(restoring(damaged), fails_with("damaged", "epochs_done"));
  }
  EXPECT_EQ(method->state(), before);
}

TEST(EveryMethod, HoldsImagesOutOnlyToLearnFitOrPromise) {
  const std::vector<int> counts{90, 10};
  EXPECT_TRUE(method_for({}, counts)->needs_evidence());
  EXPECT_TRUE(method_for({.method = "cosen-paper"}, counts)->needs_evidence());
  EXPECT_FALSE(method_for({.method = "logit-adjust"}, counts)->needs_evidence());
  EXPECT_TRUE(method_for({.method = "ce", .rule = "fitted"}, counts)->needs_evidence());
  EXPECT_TRUE(make_method({.method = "ce"}, counts, goal_for(counts, {.min_recall = {{"c1", 0.9}}}))
                  ->needs_evidence());
}

TEST(EveryMethod, BadOptionsAreRefusedByName) {
  const auto making = [](const MethodOptions& options) {
    return [options] { method_for(options, {9, 1}); };
  };
  EXPECT_THAT(making({.method = "focul"}), fails_with("Did you mean \"focal\""));
  EXPECT_THAT(making({.loss = "l1"}), fails_with("--loss", "ce, mse, hinge"));
  EXPECT_THAT(making({.method = "focal", .loss = "mse"}), fails_with("loss of its own"));
  EXPECT_THAT(making({.rule = "best"}), fails_with("--rule"));
  EXPECT_THAT(making({.step = 2}), fails_with("step is 2"));
  EXPECT_THAT(making({.confusion = {.deviation = 0}}), fails_with("confusion deviation"));
}

TEST(Losses, MatchHandCalculationsOnABatchOfOneRareImage) {
  const auto at_zero = [](const MethodOptions& options) {
    return loss_of(*method_for(options, {90, 10}), Rows::Zero(1, 2), {1});
  };
  EXPECT_NEAR(at_zero({.method = "ce"}), std::log(2), 1e-6);
  EXPECT_NEAR(at_zero({.method = "ce", .loss = "mse"}), 0.25, 1e-6);
  EXPECT_NEAR(at_zero({.method = "ce", .loss = "hinge"}), 2, 1e-6);
  EXPECT_NEAR(at_zero({.method = "logit-adjust"}), std::log(10), 1e-6);
  EXPECT_NEAR(at_zero({.method = "logit-adjust", .loss = "hinge"}), 2 * std::sqrt(9), 1e-5);
  EXPECT_NEAR(at_zero({.method = "weighted"}), 5 * std::log(2), 1e-6);
  EXPECT_NEAR(at_zero({.method = "focal"}), std::log(2) / 4, 1e-6);
  EXPECT_NEAR(at_zero({.method = "ldam"}), std::log(1 + std::exp(3)), 1e-6);
  EXPECT_NEAR(at_zero({.method = "mfe"}), 0.25 / 0.1, 1e-6);
  // Mistakes cost 1/0.9 and 1/0.1, scaled to a mean of 5 as targets and of 1 as weights.
  EXPECT_NEAR(at_zero({.method = "sosr"}), 5 * (std::log(2) + 25), 1e-4);
}

TEST(Losses, FalseErrorsMatchThePublishedExample) {
  std::vector<ClassId> labels(100, 0);
  std::fill_n(labels.begin(), 10, 1);
  Rows outputs(100, 2);
  for (int i = 0; i < 100; ++i) {
    const bool wrong = i >= 5 && i < 14;  // 5 of the 10, and 4 of the 90.
    outputs(i, labels[i]) = wrong ? -30 : 30;
    outputs(i, 1 - labels[i]) = wrong ? 30 : -30;
  }
  EXPECT_NEAR(loss_of(*method_for({.method = "ce", .loss = "mse"}, {90, 10}), outputs, labels),
              0.09, 0.005);
  EXPECT_NEAR(loss_of(*method_for({.method = "mfe"}, {90, 10}), outputs, labels), 0.54, 0.005);
  EXPECT_NEAR(loss_of(*method_for({.method = "msfe"}, {90, 10}), outputs, labels), 0.25, 0.005);
}

/// Two classes on a line, at 0 and 1 and at 3 and 7. Only the image at 3 is mistaken.
Evidence four_points() {
  return {.outputs = Rows{{1, 0}, {1, 0}, {1, 0}, {0, 1}},
          .features = Rows{{0}, {1}, {3}, {7}},
          .labels = {0, 0, 1, 1}};
}

TEST(Separability, MatchesAHandCalculation) {
  const Matrix result = separability(four_points().features, four_points().labels, 3);
  const Matrix expected{
      {1, (1.0 / 3 + 1.0 / 2) / 2, 1}, {(4.0 / 2 + 4.0 / 6) / 2, 1, 1}, {1, 1, 1}};
  EXPECT_TRUE(result.isApprox(expected, 1e-5)) << result;
}

double bell(double x) { return std::exp(-(x - 1) * (x - 1) / 2); }

TEST(PaperRule, StepsFromAllOnesTowardsItsTargetAndStopsWhenErrorRises) {
  const auto method = method_for({.method = "cosen-paper", .decay = 0}, {80, 20});
  method->update_costs({}, 0);
  EXPECT_TRUE(method->costs().isOnes());
  EXPECT_TRUE(method->wants_features());

  Evidence evidence = four_points();
  method->update_costs(evidence, 0.1);
  const Matrix target{{0.8, 0.8 * bell(5.0 / 12) * bell(0)},
                      {0.8 * bell(4.0 / 3) * bell(0.5), 0.2 * bell(0.5)}};
  const Matrix expected = (target.array() + 1) / 2 / 0.9;
  EXPECT_TRUE(method->costs().isApprox(expected, 1e-5)) << method->costs();
  EXPECT_FALSE(method->wants_features());

  evidence.outputs(0, 1) = 2;
  method->update_costs(evidence, 0.2);
  EXPECT_TRUE(method->costs().isApprox(expected, 1e-5)) << method->costs();
}

TEST(PaperRule, FixedVariantsUseOneFactorAndKeepIt) {
  for (const auto& [name, expected] : {std::pair("fixed-h", Matrix{{1, 1}, {1, 0.25}}),
                                       {"fixed-s", Matrix{{1, bell(5.0 / 12)}, {bell(4.0 / 3), 1}}},
                                       {"fixed-r", Matrix{{1, bell(0)}, {bell(0.5), bell(0.5)}}}}) {
    const auto method = method_for({.method = name}, {80, 20});
    method->update_costs(four_points(), 0.25);
    method->update_costs(draw_classes({9, 9}, {1, 1}, 1), 0.5);
    EXPECT_TRUE(method->costs().isApprox(expected, 1e-5)) << name;
  }
}

TEST(PaperRule, UsersCostsMultiplyTheLearnedOnes) {
  const Goal goal = with_costs({50, 50}, Matrix{{0, 1}, {16, 0}});
  const Matrix costs = make_method({.method = "cosen-paper"}, goal.counts, goal)->costs();
  EXPECT_TRUE(costs.isApprox(Matrix{{1, 0.25}, {4, 1}} / 4, 1e-5)) << costs;
}

TEST(Resampling, ALongRunRepeatsRareImagesOnlyIfTheyAreDistorted) {
  const Goal goal = goal_for({320, 10});
  const std::vector<ClassId> labels = draw_classes(goal.counts, {1, 1}, 1).labels;
  // To the power of 0.6, a ratio of 32 becomes 8.
  for (const auto& [sampler, rare] :
       {std::pair(Sampler::method, 10), {Sampler::method_with_distortion, 330 / 9}}) {
    const auto method = make_method({}, goal.counts, goal, sampler);
    for (const double progress : {0.0, 0.01}) method->update_costs({}, progress);
    Random random = random_stream(0, "test");
    EXPECT_NEAR(count_labels(select(labels, method->draw_epoch(labels, random)), 2)[1], rare, 1);
  }
}

TEST(Resampling, BothKindsBalanceAnEpochAndUndersamplingDropsImages) {
  const std::vector<ClassId> labels = draw_classes({18, 2}, {1, 1}, 1).labels;
  Random random = random_stream(0, "test");
  for (const auto& [name, distinct] : {std::pair("oversample", 12), {"undersample", 4}}) {
    const Indices epoch = method_for({.method = name}, {18, 2})->draw_epoch(labels, random);
    EXPECT_THAT(count_labels(select(labels, epoch), 2), testing::ElementsAre(10, 10));
    EXPECT_EQ(std::set(epoch.begin(), epoch.end()).size(), distinct);
  }
}

TEST(Smote, NewSamplesLieBetweenThoseOfTheRareClass) {
  Rows features{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {10, 20}, {12, 24}};
  std::vector<ClassId> labels{0, 0, 0, 0, 0, 1, 1};
  Random random = random_stream(0, "test");
  method_for({.method = "smote"}, {5, 2})->add_samples(features, labels, random);
  EXPECT_THAT(count_labels(labels, 2), testing::ElementsAre(5, 5));
  ASSERT_EQ(features.rows(), 10);
  for (int i = 7; i < 10; ++i) {
    EXPECT_THAT(features(i, 0), testing::AllOf(testing::Gt(10), testing::Lt(12)));
    EXPECT_FLOAT_EQ(features(i, 1), 2 * features(i, 0));
  }
}

TEST(Autoencoder, GradientMatchesFiniteDifferences) {
  const auto method = method_for({.method = "sosr"}, {6, 4});
  Autoencoder weights{Rows{{0.5F, -0.3F, 0.2F}, {-0.4F, 0.9F, 0.1F}},
                      Rows{{0.7F, 0.2F, 0}, {-0.1F, 0.6F, 0.3F}},
                      Rows{{0.3F, -0.8F, 0.1F}, {0.5F, 0.4F, -0.2F}}};
  const std::vector<ClassId> labels{0, 1};
  Autoencoder gradient;
  const auto value = [&] {
    return autoencoder_loss(weights, Rows{{1, 0}, {0.5F, 2}}, Rows{{1, 1}, {0.5F, 2}}, labels,
                            *method, gradient);
  };
  value();
  const Autoencoder exact = gradient;
  expect_finite_differences(weights.encoder, exact.encoder, value);
  expect_finite_differences(weights.decoder, exact.decoder, value);
  expect_finite_differences(weights.head, exact.head, value);
}

TEST(Autoencoder, PretrainingDrawsClassesApartFromNoise) {
  // Only the first two of twelve features tell the classes apart.
  std::vector<int> counts(12, 0);
  counts[0] = counts[1] = 100;
  const Evidence samples = draw_classes(counts, std::vector<double>(12, 3), 1);
  Random random = random_stream(0, "test");
  Rows code = samples.features;
  for (const auto& [weight, bias] : method_for({.method = "sosr"}, {100, 100})
                                        ->pretrain_hidden_layers(code, samples.labels, random)) {
    code = (code.lazyProduct(weight.transpose()).rowwise() + bias).cwiseMax(0).eval();
  }
  EXPECT_LT(separability(code, samples.labels, 2)(0, 1),
            separability(samples.features, samples.labels, 2)(0, 1) - 0.05);
}

class Learning : public testing::Test {
 protected:
  Metrics train(const MethodOptions& options, const Goal& goal, int draw = 0) const {
    return train_linear(options, goal, draw_classes(counts, distances, 1 + 3 * draw),
                        draw_classes({150, 80, 40, 20, 10}, distances, 2 + 3 * draw),
                        draw_classes(std::vector(5, 1000), distances, 3 + 3 * draw));
  }

  double balanced_accuracy(const MethodOptions& options) const {
    return train(options, goal_for(counts)).balanced_accuracy.value;
  }

  std::vector<int> counts{800, 300, 100, 40, 15};
  std::vector<double> distances{3, 0.5, 2.5, 2, 2.5};
};

TEST_F(Learning, DefaultKeepsUpWithLogitAdjustmentAndThePaperLiesBetween) {
  const double plain = balanced_accuracy({.method = "ce"});
  const double adjusted = balanced_accuracy({.method = "logit-adjust"});
  EXPECT_GT(adjusted, plain + 0.05);
  EXPECT_GT(balanced_accuracy({.method = "cosen-paper"}), plain);
  EXPECT_GT(balanced_accuracy({}), adjusted - 0.005);
}

TEST_F(Learning, DefaultIsCalibratedOnAverageOverDrawsOfTheEvidence) {
  constexpr int draws = 6;
  double mean = 0;
  for (int draw = 0; draw < draws; ++draw) {
    mean += train({}, goal_for(counts), draw).calibration.error / draws;
  }
  EXPECT_LT(mean, 0.03);
}

TEST_F(Learning, RivalsThatRebalanceBeatPlainTraining) {
  const double plain = balanced_accuracy({.method = "ce"});
  for (const char* name :
       {"weighted", "oversample", "undersample", "ldam", "mfe", "msfe", "sosr"}) {
    EXPECT_GT(balanced_accuracy({.method = name}), plain + 0.02) << name;
  }
}

TEST_F(Learning, WorstClassGoalLiftsTheHardClass) {
  const Goal goal = goal_for(counts, {.objective = "worst-class"});
  EXPECT_GT(train({}, goal).worst_recall.value,
            train({.method = "logit-adjust"}, goal).worst_recall.value + 0.05);
}

TEST_F(Learning, CostsHelpHingeAndSquaredError) {
  for (const char* loss : {"hinge", "mse"}) {
    EXPECT_GT(balanced_accuracy({.loss = loss, .rule = "argmax"}),
              balanced_accuracy({.method = "ce", .loss = loss}) + 0.05)
        << loss;
  }
}

TEST_F(Learning, CostMatrixLowersTheExpectedCost) {
  Matrix costs = 1 - Matrix::Identity(5, 5).array();
  costs.row(3) *= 50;
  const Goal goal = with_costs(counts, costs);
  const double blind = train({.method = "ce", .rule = "argmax"}, goal).expected_cost->value;
  for (const char* name : {"cosen", "cosen-paper", "ce", "sosr"}) {
    EXPECT_LT(train({.method = name}, goal).expected_cost->value, 0.7 * blind) << name;
  }
}

TEST_F(Learning, ScorePrefersTheBetterNetwork) {
  const Evidence good = draw_classes(counts, distances, 1);
  const Evidence poor = draw_classes(counts, {1, 0.2, 1, 1, 1}, 1);
  for (const Goal& goal : {goal_for(counts), goal_for(counts, {.objective = "f1"}),
                           with_costs(counts, 1 - Matrix::Identity(5, 5).array())}) {
    const auto method = make_method({}, counts, goal);
    EXPECT_GT(method->score(good), method->score(poor) + 0.05);
  }
}

}  // namespace
}  // namespace cosen
