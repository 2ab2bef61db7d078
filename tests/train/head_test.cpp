#include "train/head.h"

#include <gmock/gmock.h>

#include <numeric>

namespace cosen {
namespace {

/// Two classes that four of eight features tell apart, far from the origin. With only one, a head
/// that learns from 40 samples errs on about every tenth draw.
class Head : public testing::Test {
 protected:
  Head() {
    Random random = random_stream(0, "test");
    std::normal_distribution<float> noise;
    features = Rows::NullaryExpr(features.rows(), 8, [&] { return 100 + noise(random); });
    for (std::size_t i = 0; i < all.size(); ++i) {
      labels.push_back(i % 4 == 0 ? 1 : 0);
      features.row(i).head(4).array() += 10.0F * labels.back();
    }
    std::ranges::iota(all, 0);
  }

  TrainedHead fit(const Roles& roles, const std::string& name = "cosen") const {
    const Network network{.input = {1, 1, 8}, .layers = {{"fc", Dense{2}, Network::source}}};
    const std::vector<int> counts = count_labels(select(labels, roles.training), 2);
    const auto method = make_method({.method = name}, counts, {.counts = counts});
    const Recipe recipe =
        make_recipe(Start::head, roles.training.size(), 1, {.epochs = epochs, .batch_size = 8});
    return train_head(network, features, labels, roles, *method, {recipe}, {});
  }

  Indices range(std::size_t first, std::size_t last) const {
    return {all.begin() + first, all.begin() + last};
  }

  static constexpr int epochs = 10;
  Indices all = Indices(80);
  Rows features = Rows(80, 8);
  std::vector<ClassId> labels;
};

TEST_F(Head, TakesRawFeaturesAndGetsNewSamplesRight) {
  for (const char* method : {"cosen", "ce", "smote", "sosr"}) {
    const auto [network, trained, recipe] = fit({range(0, 40), range(40, 60)}, method);
    Engine engine(network, trained.weights);
    const Indices unseen = range(60, 80);
    const auto answers =
        trained.decider.decide(infer_all(engine, batches_of(features), unseen).outputs);
    for (std::size_t i = 0; i < unseen.size(); ++i) {
      EXPECT_EQ(answers[i].label, labels[unseen[i]]) << method;
    }
  }
}

TEST_F(Head, SamplesWithoutARoleChangeNothing) {
  const Roles roles{.training = range(0, 40), .folds = {range(0, 20), range(20, 40)}};
  for (const char* method : {"cosen", "smote", "sosr"}) {
    const Trained before = fit(roles, method).trained;
    features.bottomRows(40) *= -3;
    std::reverse(labels.begin() + 40, labels.end());
    const Trained after = fit(roles, method).trained;
    EXPECT_TRUE(after.weights == before.weights) << method;
    EXPECT_EQ(after.decider.bias, before.decider.bias) << method;
  }
}

TEST_F(Head, WithFoldsEverySampleIsBothLearnedAndEvidence) {
  const Trained trained = fit({.training = all, .folds = {range(0, 30), range(30, 80)}}).trained;
  EXPECT_EQ(trained.images_trained, epochs * 80);
  EXPECT_THAT(count_labels(trained.decider.held_out_labels, 2), testing::ElementsAre(60, 20));
}

TEST_F(Head, EvidenceComesFromHeadsThatDidNotSeeIt) {
  // The halves contradict each other, so a head that knows one gets the other wrong.
  for (const std::size_t i : range(40, 80)) labels[i] = 1 - labels[i];
  const Trained trained = fit({.training = all, .folds = {range(0, 40), range(40, 80)}}).trained;
  EXPECT_LT(trained.epochs.back().balanced_accuracy.value(), 0.1);
}

TEST_F(Head, FeaturesThatNeverVaryLeaveItFinite) {
  features.setConstant(3);
  const Trained trained = fit({range(0, 60), range(60, 80)}).trained;
  EXPECT_TRUE(trained.decider.held_out_outputs.allFinite());
  EXPECT_EQ(trained.decider.held_out_outputs.rows(), 20);
}

TEST(SosrHead, HeedsRareCostlyMistakesAmongClassesThatOverlap) {
  const std::vector<int> counts{800, 150, 60, 30, 15};
  Random random = random_stream(0, "test");
  std::uniform_real_distribution<double> up_to_ten(0, 10);
  const Matrix costs = Matrix::NullaryExpr(
      5, 5, [&](auto p, auto q) { return p == q ? 0 : up_to_ten(random) * counts[q] / counts[p]; });
  const Goal goal{.objective = Objective::cost, .costs = costs, .counts = counts};

  // One sample in four trains, and the rest measure.
  std::vector<ClassId> labels;
  for (ClassId label = 0; label < 5; ++label) labels.insert(labels.end(), 4 * counts[label], label);
  Indices training;
  Indices unseen;
  for (std::size_t i = 0; i < labels.size(); ++i) (i % 4 == 0 ? training : unseen).push_back(i);
  std::normal_distribution<float> noise;
  const Rows features = Rows::NullaryExpr(labels.size(), 5, [&](auto i, auto axis) {
    return noise(random) + (axis == labels[i] ? 2 : 0);
  });

  const auto mean_cost = [&](const std::string& name) {
    const Network last{.input = {1, 1, 5}, .layers = {{"fc", Dense{5}, Network::source}}};
    const auto [network, trained, recipe] =
        train_head(last, features, labels, {training}, *make_method({.method = name}, counts, goal),
                   {make_recipe(Start::head, training.size(), 1, {.epochs = 20})}, {});
    Engine engine(network, trained.weights);
    const auto answers =
        trained.decider.decide(infer_all(engine, batches_of(features), unseen).outputs);
    double sum = 0;
    for (std::size_t i = 0; i < unseen.size(); ++i)
      sum += costs(labels[unseen[i]], answers[i].label);
    return sum / unseen.size();
  };
  // Cross-entropy with the Bayes rule is nearly ideal on Gaussian classes.
  EXPECT_LT(mean_cost("sosr"), 3 * mean_cost("ce"));
}

}  // namespace
}  // namespace cosen
