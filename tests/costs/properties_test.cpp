#include <array>
#include <cmath>

#include "costs/simulation.h"
#include "support/property.h"

namespace cosen {
namespace {

std::vector<int> any_counts(int most) {
  std::vector<int> counts(any_whole(2, 5));
  for (int& count : counts) count = any_whole(1, any_whole(1, most));
  return counts;
}

/// One sample, with outputs of up to `reach` either way, and the loss to take of it.
struct AnySample {
  SampleLoss loss() const { return function(outputs, label, log_costs); }

  double reach;
  LossFunction function = any_of(std::array{cross_entropy, squared_error, hinge});
  int classes = any_whole(2, 8);
  ClassId label = any_whole(0, classes - 1);
  Row outputs = any_array<Row>(1, classes, -reach, reach);
  Row log_costs = any_array<Row>(1, classes, -reach, 0);
};

bool near(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance * (1 + std::abs(b));
}

RC_GTEST_PROP(AnyLoss, IsFiniteAndPullsOnlyTheTrueClassUp, ()) {
  const AnySample sample{std::pow(10, any_whole(0, 20))};
  SampleLoss loss = sample.loss();
  RC_ASSERT(std::isfinite(loss.value) && loss.value >= 0);
  loss.gradient[sample.label] *= -1;
  RC_ASSERT(loss.gradient.allFinite() && loss.gradient.minCoeff() >= 0);
}

RC_GTEST_PROP(AnyLoss, HasTheGradientOfFiniteDifferences, ()) {
  constexpr float step = 0.02F;
  const AnySample sample{4};
  const int output = any_whole(0, sample.classes - 1);
  RC_PRE(std::abs(std::abs(sample.outputs[output]) - 1) > step);  // The hinge's corner.
  const auto moved_by = [&](float distance) {
    AnySample moved = sample;
    moved.outputs[output] += distance;
    return moved.loss().value;
  };
  RC_ASSERT(
      near((moved_by(step) - moved_by(-step)) / (2 * step), sample.loss().gradient[output], 2e-3));
}

RC_GTEST_PROP(AnyLoss, DependsOnNeitherTheCostsUnitNorTheClassesOrder, ()) {
  const AnySample sample{6};
  AnySample other = sample;
  other.outputs.reverseInPlace();
  other.log_costs = sample.log_costs.reverse() + static_cast<float>(any_number(-3, 3));
  other.label = sample.classes - 1 - sample.label;
  RC_ASSERT(near(other.loss().value, sample.loss().value, 1e-4));
}

RC_GTEST_PROP(AnyMethod, GivesAFiniteLossWhateverTheCountsAndEvidence, ()) {
  const std::vector<int> counts = any_counts(1'000'000);
  const int classes = static_cast<int>(counts.size());
  const auto method = make_method({.method = any_of(method_names())}, counts, goal_for(counts));
  std::vector<int> held_out(classes);
  for (int& count : held_out) count = any_whole(0, 4);
  method->update_costs(draw_classes(held_out, std::vector(classes, any_number(0, 9)), 1),
                       any_number(0, 1));

  std::vector<ClassId> labels(any_whole(1, 6));
  for (ClassId& label : labels) label = any_whole(0, classes - 1);
  Rows gradient;
  const double loss =
      method->loss(any_array<Rows>(labels.size(), classes, -100, 100), labels, gradient);
  RC_ASSERT(std::isfinite(loss) && gradient.allFinite());
}

Goal any_goal() {
  Goal goal = goal_for(any_counts(10'000));
  goal.objective = static_cast<Objective>(any_whole(0, static_cast<int>(Objective::cost)));
  if (goal.objective == Objective::cost) {
    goal.costs = any_array<Matrix>(goal.classes(), goal.classes(), 0.1, 50);
    goal.costs.diagonal().setZero();
  }
  return goal;
}

Evidence any_evidence(const Goal& goal) {
  std::vector<int> counts(goal.classes());
  for (int& count : counts) count = any_whole(0, any_whole(0, 30));
  return draw_classes(counts, std::vector(counts.size(), any_number(0, 5)), any_whole(0, 1000));
}

Decider any_decider(const Goal& goal, const Evidence& evidence) {
  return make_decider(goal, any_of(std::array{Rule::argmax, Rule::bayes, Rule::fitted}),
                      any_array<Vector>(goal.classes(), 1, -3, 3), evidence);
}

RC_GTEST_PROP(AnyRule, GivesProbabilitiesAndJudgesEachImageAlone, ()) {
  const Goal goal = any_goal();
  const Decider decider = any_decider(goal, any_evidence(goal));
  decider.validate("the rule");
  const double reach = std::pow(10, any_whole(0, 6));
  const auto outputs = any_array<Rows>(4, goal.classes(), -reach, reach);
  const Rows probabilities = decider.probabilities(outputs);
  const std::vector<Answer> answers = decider.decide(outputs);
  for (int i = 0; i < outputs.rows(); ++i) {
    RC_ASSERT(probabilities.row(i).minCoeff() >= 0 && near(probabilities.row(i).sum(), 1, 1e-5));
    RC_ASSERT(answers[i].confidence == probabilities(i, answers[i].label));
    RC_ASSERT(decider.decide(outputs.row(i)).at(0).label == answers[i].label);
  }
}

RC_GTEST_PROP(AnyCosts, AreMetByTheAnswerOfLeastExpectedCost, ()) {
  Goal goal = goal_for(any_counts(10'000));
  const int classes = goal.classes();
  goal.objective = Objective::cost;
  goal.costs = any_array<Matrix>(classes, classes, 0, 1) * std::pow(10, any_whole(-20, 20));
  const auto outputs = any_array<Rows>(1, classes, -5, 5);
  const Decider decider = make_decider(goal, Rule::bayes, Vector::Zero(classes), {});

  // By Bayes' rule, up to a factor.
  std::vector<double> expected(classes);
  for (ClassId truth = 0; truth < classes; ++truth) {
    for (ClassId answer = 0; answer < classes; ++answer) {
      expected[answer] += goal.counts[truth] * std::exp(outputs(truth)) * goal.costs(truth, answer);
    }
  }
  RC_ASSERT(expected[decider.decide(outputs).at(0).label] <= 1.0001 * std::ranges::min(expected));
}

RC_GTEST_PROP(AnyFloor, HoldsOnTheImagesThatSetIt, ()) {
  Goal goal = any_goal();
  const Floor floor{any_whole(0, goal.classes() - 1), any_number(0.05, 0.99)};
  goal.floors = {floor};
  const Evidence evidence = any_evidence(goal);
  const int images = count_labels(evidence.labels, goal.classes())[floor.label];
  RC_PRE(images > 0);
  const std::vector<Answer> answers = any_decider(goal, evidence).decide(evidence.outputs);
  int found = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (evidence.labels[i] == floor.label && answers[i].label == floor.label) ++found;
  }
  RC_ASSERT(found >= floor.recall * images);
}

}  // namespace
}  // namespace cosen
