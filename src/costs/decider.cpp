#include "costs/decider.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/fail.h"
#include "core/names.h"
#include "costs/calibration.h"
#include "costs/floors.h"
#include "costs/shares.h"
#include "costs/smooth_goal.h"

namespace cosen {
namespace {

/// In the order of `Rule`.
const std::array<std::string, 3> rule_names{"argmax", "bayes", "fitted"};

/// 4 MB of a model file. Beyond 500 classes, the few samples that each class keeps take more.
constexpr std::size_t most_outputs_kept = 1'000'000;

constexpr float never = std::numeric_limits<float>::lowest();

/// Without held-out images, an answer is unsure unless it is twice as good as the next.
constexpr double usual_unsure_lead = std::numbers::ln2;

struct Choice {
  ClassId label = 0;
  /// By how much its score beats the next best. Negative where a floor overruled the scores.
  float lead = 0;
};

std::vector<Choice> choose(const Decider& decider, const Rows& outputs) {
  Rows scores = decider.scores(outputs);
  const auto claimed = claims(decider.goal.floors, decider.thresholds, outputs);
  std::vector<Choice> choices;
  choices.reserve(claimed.size());
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    ClassId best = 0;
    scores.row(i).maxCoeff(&best);
    const ClassId label = claimed[i].value_or(best);
    const float own = std::exchange(scores(i, label), never);
    choices.push_back({label, own - scores.row(i).maxCoeff()});
  }
  return choices;
}

/// The lead below which the goal's share of images falls, at the goal's class shares.
double fit_unsure_lead(const Decider& decider, const Evidence& evidence) {
  if (decider.goal.unsure == 0) return never;
  if (evidence.empty()) return usual_unsure_lead;
  const std::vector<Choice> choices = choose(decider, evidence.outputs);
  const std::vector<int> counts = count_labels(evidence.labels, decider.goal.classes());
  const Vector shares = decider.goal.shares();
  std::vector<std::pair<float, double>> weighted_leads;
  double total = 0;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const ClassId label = evidence.labels[i];
    total += weighted_leads.emplace_back(choices[i].lead, shares[label] / counts[label]).second;
  }
  std::ranges::sort(weighted_leads);
  double below = 0;
  for (const auto& [lead, weight] : weighted_leads) {
    below += weight;
    if (below > decider.goal.unsure * total) return lead;
  }
  return usual_unsure_lead;
}

Evidence held_out(const Decider& decider) {
  return {.outputs = decider.held_out_outputs, .labels = decider.held_out_labels};
}

/// Fits all that depends on the goal, once the calibration and the held-out sample are in place.
void aim(Decider& decider) {
  const Evidence evidence = held_out(decider);
  decider.offsets = importance(decider.goal);
  if (decider.rule == Rule::fitted) {
    const Rows logits = affine(evidence.outputs, decider.scale, decider.bias);
    decider.offsets = fit_offsets(decider.goal, logits, evidence.labels);
  }
  decider.thresholds = fit_thresholds(decider.goal, evidence);
  decider.unsure_below = fit_unsure_lead(decider, evidence);
}

/// Whether two goals ask for the same answers, leaving floors aside.
bool same_aim(const Goal& a, const Goal& b) {
  return a.objective == b.objective && a.costs == b.costs && a.shares() == b.shares();
}

bool is_share(double value) { return value >= 0 && value < 1; }

bool is_valid(const Goal& goal) {
  const int classes = goal.classes();
  const auto is_floor = [&](const Floor& floor) {
    return floor.label >= 0 && floor.label < classes && floor.recall > 0 && floor.recall < 1;
  };
  const auto is_weights = [](const auto& table) {
    return table.allFinite() && (table.array() >= 0).all();
  };
  const int cost_classes = goal.objective == Objective::cost ? classes : 0;
  return classes >= 2 && std::ranges::min(goal.counts) >= 0 && std::ranges::max(goal.counts) > 0 &&
         goal.costs.rows() == cost_classes && goal.costs.cols() == cost_classes &&
         is_weights(goal.costs) && is_weights(goal.stated_shares) &&
         goal.shares().size() == classes && goal.shares().sum() > 0 &&
         std::ranges::all_of(goal.floors, is_floor) && is_share(goal.confidence) &&
         is_share(goal.unsure);
}

}  // namespace

std::string_view rule_name(Rule rule) { return rule_names.at(static_cast<std::size_t>(rule)); }

Rule rule_named(std::string_view name, std::string_view context) {
  return static_cast<Rule>(find_name(rule_names, name, "rule", context));
}

Rows Decider::probabilities(const Rows& outputs) const {
  if (rule == Rule::argmax) return softmax(outputs);
  return softmax(affine(outputs, scale, bias + finite_log(goal.shares())));
}

Rows Decider::scores(const Rows& outputs) const {
  if (rule == Rule::argmax) return outputs;
  if (goal.objective != Objective::cost) return affine(outputs, scale, bias + offsets);
  const Rows expected = probabilities(outputs) * Rows(regret(goal.costs).cast<float>());
  return -expected.array().max(std::numeric_limits<float>::min()).log();
}

std::vector<Answer> Decider::decide(const Rows& outputs) const {
  const Rows probability = probabilities(outputs);
  std::vector<Answer> answers;
  answers.reserve(outputs.rows());
  for (const auto& [label, lead] : choose(*this, outputs)) {
    answers.push_back({label, probability(answers.size(), label), lead < unsure_below});
  }
  return answers;
}

Decider Decider::for_goal(const Goal& other) const {
  const bool unchanged = same_aim(goal, other);
  if (unchanged && goal.floors == other.floors && goal.confidence == other.confidence &&
      goal.unsure == other.unsure) {
    Decider same = *this;
    same.goal = other;
    return same;
  }
  if (rule == Rule::argmax && !unchanged) {
    const Rule heeding = held_out_labels.empty() ? Rule::bayes : Rule::fitted;
    return make_decider(other, heeding, bias, held_out(*this));
  }
  Decider decider = *this;
  decider.goal = other;
  aim(decider);
  return decider;
}

std::vector<std::string> Decider::doubts(std::span<const std::string> class_names) const {
  const std::vector<int> counts = count_labels(held_out_labels, goal.classes());
  std::vector<std::string> messages = unsupported_floors(goal, counts, class_names);

  const auto claimed = claims(goal.floors, thresholds, held_out_outputs);
  std::vector<int> missed = counts;
  for (std::size_t i = 0; i < claimed.size(); ++i) {
    if (claimed[i] == held_out_labels[i]) --missed[held_out_labels[i]];
  }
  for (const auto& [label, recall] : goal.floors) {
    if (missed[label] <= std::max(misses_allowed(counts[label], recall, goal.confidence), 0))
      continue;
    messages.push_back(fmt::format(
        "Recall of {:g}% for \"{}\" cannot be promised together with the other floors: the model "
        "confuses those classes. Lower a floor.",
        100 * recall, class_names[label]));
  }
  if (rule != Rule::argmax && std::ranges::count(counts, 0) > 0 && needs_fitting(goal.objective)) {
    messages.push_back(fmt::format(
        "Some classes have no held-out images to tune their answers for {0}. Train with "
        "--objective {0}, on at least five images of each.",
        objective_name(goal.objective)));
  }
  return messages;
}

void Decider::validate(std::string_view context) const {
  const int classes = goal.classes();
  const auto is_class = [&](ClassId label) { return label >= 0 && label < classes; };
  const bool fits = is_valid(goal) && bias.size() == classes && offsets.size() == classes &&
                    thresholds.size() == std::ssize(goal.floors) &&
                    held_out_outputs.rows() == std::ssize(held_out_labels) &&
                    (held_out_labels.empty() || held_out_outputs.cols() == classes) &&
                    std::ranges::all_of(held_out_labels, is_class);
  const bool finite = std::isfinite(scale) && std::isfinite(unsure_below) && bias.allFinite() &&
                      offsets.allFinite() && thresholds.allFinite() && held_out_outputs.allFinite();
  if (!fits || !finite) fail("{}: the goal or the decision rule is damaged.", context);
}

Decider make_decider(const Goal& goal, Rule rule, const Vector& shift, const Evidence& evidence) {
  if (!evidence.outputs.allFinite()) {
    fail("Training diverged: the network's outputs are not finite. Lower the learning rate.");
  }
  const Evidence sample = thin(evidence, goal, most_outputs_kept);
  const Calibration calibration =
      rule == Rule::fitted ? calibrate(sample, shift, goal.counts) : Calibration{1, shift};
  Decider decider{.goal = goal,
                  .rule = rule,
                  .scale = calibration.scale,
                  .bias = calibration.bias,
                  .held_out_outputs = sample.outputs,
                  .held_out_labels = sample.labels};
  aim(decider);
  return decider;
}

}  // namespace cosen
