#include "cosen/cost_learner.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.h"
#include "costs/cost_file.h"
#include "costs/method.h"

namespace cosen {
namespace {

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

template <typename Number, typename Table>
std::vector<Number> flattened(const Table& table) {
  return {table.data(), table.data() + table.size()};
}

std::vector<std::string> read_classes(std::vector<std::string> names, std::size_t classes) {
  if (names.empty()) {
    for (std::size_t label = 0; label < classes; ++label) names.push_back(std::to_string(label));
  }
  if (names.size() != classes || std::set(names.begin(), names.end()).size() != classes) {
    fail("classes: give {} different names, one for each count.", classes);
  }
  return names;
}

Matrix read_cost_table(std::span<const double> table, Eigen::Index classes) {
  if (std::ssize(table) != classes * classes || !std::ranges::all_of(table, is_amount)) {
    fail("costs: give {0} rows of {0} numbers, each 0 or more.", classes);
  }
  Matrix costs = Matrix::Map(table.data(), classes, classes);
  require_a_costly_mistake(costs, "costs");
  return costs;
}

Goal read_goal(std::span<const int> counts, const CostLearnerOptions& options,
               std::span<const std::string> classes) {
  const auto has_images = [](int count) { return count > 0; };
  if (std::ranges::count_if(counts, has_images) < 2 || std::ranges::min(counts) < 0) {
    fail("counts: give the number of training images in each class, at least two of them above 0.");
  }
  if (options.cost_table.empty()) return make_goal(options.goal, classes, counts);
  const Goal priced{.objective = Objective::cost,
                    .costs = read_cost_table(options.cost_table, std::ssize(counts)),
                    .counts = {counts.begin(), counts.end()}};
  Goal goal = override_goal(priced, options.goal, classes);
  if (goal.objective != Objective::cost || !options.goal.costs.empty()) {
    fail("costs: a table is a goal of its own. Give no other objective or cost file with it.");
  }
  return goal;
}

/// Counts in the proportions in which training draws the classes.
std::vector<int> read_drawn(std::span<const double> drawn, const std::vector<int>& counts) {
  if (drawn.empty()) return counts;
  if (drawn.size() != counts.size() || !std::ranges::all_of(drawn, is_amount) ||
      std::ranges::max(drawn) == 0) {
    fail("drawn: give {} numbers of 0 or more: how often training draws each class.",
         counts.size());
  }
  constexpr double largest_count = 1e9;
  const double most = std::ranges::max(drawn);
  std::vector<int> scaled(drawn.size());
  std::ranges::transform(drawn, scaled.begin(), [&](double amount) {
    return static_cast<int>(std::ceil(amount / most * largest_count));
  });
  return scaled;
}

Rows read_rows(std::span<const float> values, std::size_t rows, std::size_t columns,
               std::string_view name) {
  if (values.size() != rows * columns) {
    fail("{}: {} numbers are not {} rows of {}. Give one row for each image.", name, values.size(),
         rows, columns);
  }
  Rows table = Rows::Map(values.data(), rows, columns);
  if (!table.allFinite()) {
    fail("{}: some are not finite. If training diverged, lower the learning rate.", name);
  }
  return table;
}

Rows read_outputs(std::span<const float> outputs, std::size_t classes) {
  return read_rows(outputs, outputs.size() / classes, classes, "outputs");
}

Evidence read_labelled(std::span<const float> outputs, std::span<const std::int64_t> labels,
                       std::size_t classes) {
  if (labels.empty()) fail("labels: there are none. Give at least one image.");
  Evidence evidence{.outputs = read_rows(outputs, labels.size(), classes, "outputs")};
  for (const std::int64_t label : labels) {
    if (label < 0 || std::cmp_greater_equal(label, classes)) {
      fail("labels: {} is no class. They go from 0 to {}.", label, classes - 1);
    }
    evidence.labels.push_back(static_cast<ClassId>(label));
  }
  return evidence;
}

/// What `update` changes outside the method.
struct Fitted {
  Decider decider;
  int updates = 0;

  StateMembers members() {
    StateMembers members;
    members.add("rule.scale", &decider.scale);
    members.add("rule.bias", &decider.bias);
    members.add("rule.offsets", &decider.offsets);
    members.add("rule.thresholds", &decider.thresholds);
    members.add("rule.unsure_below", &decider.unsure_below);
    members.add("rule.updates", &updates);
    return members;
  }
};

}  // namespace

struct CostLearner::Parts {
  std::vector<std::string> classes;
  int epochs = 0;
  std::unique_ptr<Method> method;
  Fitted fitted;
};

CostLearner::CostLearner(std::span<const int> counts, const CostLearnerOptions& options)
    : parts_(std::make_unique<Parts>()) {
  if (options.epochs < 1) fail("epochs: {} is too few. Give 1 or more.", options.epochs);
  parts_->classes = read_classes(options.classes, counts.size());
  parts_->epochs = options.epochs;
  const Goal goal = read_goal(counts, options, classes());
  parts_->method = make_method({.step = options.step, .margin = options.margin},
                               read_drawn(options.drawn, goal.counts), goal, Sampler::caller);
  parts_->method->update_costs({}, 0);
  parts_->fitted.decider = parts_->method->conclude({});
}

CostLearner::CostLearner(CostLearner&& other) noexcept = default;
CostLearner& CostLearner::operator=(CostLearner&& other) noexcept = default;
CostLearner::~CostLearner() = default;

const std::vector<std::string>& CostLearner::classes() const { return parts_->classes; }

std::vector<double> CostLearner::cost_table() const {
  return flattened<double>(parts_->fitted.decider.goal.costs);
}

std::vector<float> CostLearner::log_costs() const {
  return flattened<float>(Rows(parts_->method->costs().array().log().cast<float>()));
}

double CostLearner::loss(std::span<const float> outputs, std::span<const std::int64_t> labels,
                         std::vector<float>& gradient) const {
  const Evidence batch = read_labelled(outputs, labels, classes().size());
  Rows by_outputs;
  const double mean = parts_->method->loss(batch.outputs, batch.labels, by_outputs);
  gradient = flattened<float>(by_outputs);
  return mean;
}

Review CostLearner::update(std::span<const float> outputs, std::span<const std::int64_t> labels,
                           std::span<const float> features) {
  Method& method = *parts_->method;
  Evidence evidence = read_labelled(outputs, labels, classes().size());
  if (method.wants_features()) {
    if (features.empty()) fail("features: a margin needs them. Give the last layer's input too.");
    evidence.features =
        read_rows(features, labels.size(), features.size() / labels.size(), "features");
  }
  // The rule is for the network as it stands, so it is fitted before the costs move.
  Fitted& fitted = parts_->fitted;
  fitted.decider = method.conclude(evidence);
  Review review{method.score(evidence), fitted.decider.doubts(classes())};
  ++fitted.updates;
  method.update_costs(evidence, std::min(1.0 * fitted.updates / parts_->epochs, 1.0));
  return review;
}

int CostLearner::updates() const { return parts_->fitted.updates; }

std::vector<float> CostLearner::probabilities(std::span<const float> outputs) const {
  const Rows rows = read_outputs(outputs, classes().size());
  return flattened<float>(parts_->fitted.decider.probabilities(rows));
}

Decisions CostLearner::decide(std::span<const float> outputs) const {
  const Rows rows = read_outputs(outputs, classes().size());
  Decisions decisions;
  for (const Answer& answer : parts_->fitted.decider.decide(rows)) {
    decisions.labels.push_back(answer.label);
    decisions.unsure.push_back(answer.unsure);
  }
  return decisions;
}

CostLearner::State CostLearner::state() const {
  State state = parts_->method->state();
  state.merge(parts_->fitted.members().read());
  return state;
}

void CostLearner::restore(const State& state) {
  State of_rule;
  State of_method;
  for (const auto& entry : state) {
    (entry.first.starts_with("rule.") ? of_rule : of_method).insert(entry);
  }
  Fitted fitted = parts_->fitted;
  fitted.members().write(of_rule);
  parts_->method->restore(of_method);
  parts_->fitted = std::move(fitted);
}

}  // namespace cosen
