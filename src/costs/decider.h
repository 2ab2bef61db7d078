/// From a network's outputs to probabilities and answers.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.h"
#include "core/types.h"
#include "costs/evidence.h"
#include "costs/goal.h"

namespace cosen {

enum class Rule {
  /// The largest output wins, and probabilities are the outputs' plain softmax.
  argmax,
  /// The best answer for the goal if the outputs are taken at their word.
  bayes,
  /// Probabilities are calibrated, and the answer tuned to the goal, on held-out images.
  fitted,
};

std::string_view rule_name(Rule rule);
Rule rule_named(std::string_view name, std::string_view context);

struct Answer {
  ClassId label = 0;
  /// The probability of `label`. Under costs or floors, another class may be more probable.
  float confidence = 0;
  /// Whether the decision was close enough for a person to look at the image.
  bool unsure = false;
};

/// A plain value: to store it, store every field. All numbers are finite, and every `Vector` but
/// `thresholds` has one entry per class.
struct Decider {
  Goal goal;
  Rule rule = Rule::argmax;
  /// softmax(scale * outputs + bias) are the probabilities for equal class shares.
  double scale = 1;
  Vector bias;
  /// Added to the logarithms of those probabilities before the largest is taken. Under a cost
  /// matrix, the answer is instead the one with the least expected cost.
  Vector offsets;
  /// One for each of the goal's floors: the log odds, by the raw outputs, from which an image goes
  /// to that class whatever the rule says.
  Vector thresholds;
  /// An answer that leads the next best by less than this is unsure.
  double unsure_below = 0;
  /// A bounded sample of held-out outputs and their labels, from which another goal is fitted.
  Rows held_out_outputs;
  std::vector<ClassId> held_out_labels;

  /// For the goal's class shares.
  Rows probabilities(const Rows& outputs) const;
  /// How good each answer is, on a logarithmic scale, leaving floors aside.
  Rows scores(const Rows& outputs) const;
  std::vector<Answer> decide(const Rows& outputs) const;

  /// The same network put to another use.
  Decider for_goal(const Goal& other) const;

  /// One message for each floor that cannot be promised with the goal's confidence, and one if the
  /// goal needs held-out images and there are none.
  std::vector<std::string> doubts(std::span<const std::string> class_names) const;

  /// Fails, naming `context`, unless the fields fit each other. For a value read from a file.
  void validate(std::string_view context) const;
};

/// `shift` is what, in theory, turns the outputs into log probabilities for equal shares: minus the
/// log training shares after plain training, zero after logit adjustment. Calibration starts from
/// it, and departs from it as far as the evidence warrants.
Decider make_decider(const Goal& goal, Rule rule, const Vector& shift, const Evidence& evidence);

}  // namespace cosen
