#include "costs/losses.h"

#include <array>
#include <cmath>

#include "core/names.h"

namespace cosen {
namespace {

/// Bounds one term's weight, so that a single image of a tiny class cannot wreck a step.
constexpr float largest_term_weight = 30;

/// The weight of each output's term in a one-against-the-rest loss.
///
/// A wrong class weighs the root of its cost relative to the true class's; as the two classes'
/// images pull opposite ways, the boundary between them moves by the whole ratio. The true class
/// weighs the others' mean. Multiplying the outputs by the costs instead would shrink the gradient
/// of the very classes that need it.
Row term_weights(ClassId label, const Row& log_costs) {
  Row weights = ((log_costs - log_costs[label]) / 2).exp().min(largest_term_weight);
  weights[label] = 0;
  weights[label] = weights.sum() / static_cast<float>(weights.size() - 1);
  return weights;
}

struct LossRow {
  std::string_view name;
  LossFunction function;
};

constexpr std::array<LossRow, 3> losses{
    {{"ce", cross_entropy}, {"mse", squared_error}, {"hinge", hinge}}};

}  // namespace

SampleLoss cross_entropy(const Row& outputs, ClassId label, const Row& log_costs) {
  // Smaller gradients would turn into denormal numbers, which slow the whole backward pass.
  constexpr float least_logit = -40;
  Row logits = outputs + log_costs;
  logits -= logits.maxCoeff();
  Row gradient = logits.max(least_logit).exp();
  const float total = gradient.sum();
  gradient /= total;
  gradient[label] -= 1;
  return {std::log(total) - logits[label], std::move(gradient)};
}

SampleLoss squared_error(const Row& outputs, ClassId label, const Row& log_costs) {
  const Row weights = term_weights(label, log_costs);
  const Row squashed = outputs.logistic();
  Row error = squashed;
  error[label] -= 1;
  return {(weights * error.square()).sum() / 2, weights * error * squashed * (1 - squashed)};
}

SampleLoss hinge(const Row& outputs, ClassId label, const Row& log_costs) {
  const Row weights = term_weights(label, log_costs);
  Row side = Row::Constant(outputs.size(), -1);
  side[label] = 1;
  const Row shortfall = (1 - side * outputs).max(0);
  return {(weights * shortfall).sum(), -weights * side * shortfall.sign()};
}

LossFunction loss_named(std::string_view name) {
  return find_row(losses, name, "loss", "--loss").function;
}

}  // namespace cosen
