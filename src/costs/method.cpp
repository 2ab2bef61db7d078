#include "costs/method.h"

#include <algorithm>
#include <numeric>

#include "costs/floors.h"
#include "costs/shares.h"
#include "costs/smooth_goal.h"

namespace cosen {

Method::Method(MethodSetup setup)
    : setup_(std::move(setup)),
      loss_(loss_named(options().loss)),
      log_costs_(Rows::Zero(classes(), classes())) {
  keep("log_costs", &log_costs_);
}

bool Method::needs_evidence() const {
  return learns() || setup_.rule == Rule::fitted || !goal().floors.empty();
}

bool Method::picks_epoch() const { return setup_.rule == Rule::fitted && goal().floors.empty(); }

void Method::add_samples(Rows& /*features*/, std::vector<ClassId>& /*labels*/,
                         Random& /*random*/) const {}

std::vector<HiddenLayer> Method::pretrain_hidden_layers(const Rows& /*features*/,
                                                        std::span<const ClassId> /*labels*/,
                                                        Random& /*random*/) const {
  return {};
}

void Method::update_costs(const Evidence& /*evidence*/, double /*progress*/) {}

Indices Method::draw_epoch(std::span<const ClassId> labels, Random& random) const {
  Indices order(labels.size());
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);
  return order;
}

double Method::loss(const Rows& outputs, std::span<const ClassId> labels, Rows& gradient) const {
  gradient.resizeLike(outputs);
  const auto samples = static_cast<float>(labels.size());
  double mean = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const SampleLoss sample = sample_loss(outputs.row(i), labels[i]);
    mean += sample.value / samples;
    gradient.row(i) = sample.gradient / samples;
  }
  return mean;
}

Matrix Method::costs() const { return log_costs_.cast<double>().array().exp(); }

double Method::score(const Evidence& evidence) const {
  const Evidence sample = thin(evidence, goal(), outputs_per_epoch);
  const Decider decider = conclude(sample);
  Rows scores = decider.scores(sample.outputs);
  // A floor overrules the scores, and what that costs the other classes belongs in the figure.
  constexpr float clear_lead = 1;
  const auto claimed = claims(goal().floors, decider.thresholds, sample.outputs);
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    if (claimed[i]) scores(i, *claimed[i]) = scores.row(i).maxCoeff() + clear_lead;
  }
  return smooth_score(goal(), scores, sample.labels);
}

Decider Method::conclude(const Evidence& evidence) const {
  return make_decider(goal(), setup_.rule, shift(), evidence);
}

void Method::set_log_costs(const Matrix& log_costs) {
  log_costs_ = (log_costs.array() - log_costs.maxCoeff()).cast<float>();
}

SampleLoss Method::sample_loss(const Row& outputs, ClassId label) const {
  return loss_(outputs, label, log_costs_.row(label));
}

Vector Method::shift() const { return -centred(log_training_shares(counts())); }

}  // namespace cosen
