#include "costs/goal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "core/names.h"
#include "costs/cost_file.h"
#include "costs/shares.h"

namespace cosen {
namespace {

struct ObjectiveRow {
  std::string_view name;
  std::string_view aim;
  bool equal_shares;
};

/// In the order of `Objective`.
constexpr std::array<ObjectiveRow, 6> objectives{{
    {"balanced", "the highest balanced accuracy", true},
    {"worst-class", "the highest recall of the weakest class", true},
    {"f1", "the highest macro F1", false},
    {"g-mean", "the highest G-mean of the recalls", true},
    {"accuracy", "the highest accuracy", false},
    {"cost", "the lowest expected cost", false},
}};

const ObjectiveRow& row_of(Objective objective) {
  return objectives.at(std::to_underlying(objective));
}

/// Over the classes that were trained.
Vector equal_shares(std::vector<int> counts) {
  for (int& count : counts) count = std::min(count, 1);
  return shares_of(counts);
}

/// Reads "cat=0.9,dog=0.1". Classes that are not named divide the rest as in training.
Vector parse_shares(std::string_view text, std::span<const std::string> class_names,
                    std::vector<int> unnamed_counts) {
  Vector shares = Vector::Zero(class_names.size());
  std::vector<bool> named(class_names.size());
  while (!text.empty()) {
    // A name may hold commas, so an entry ends at the first comma after its equals sign.
    const std::size_t equals = text.find('=', 1);
    if (equals == std::string_view::npos) {
      fail(R"(--shares: "{}" is not "equal", "training" or CLASS=SHARE, as in cat=0.9,dog=0.1.)",
           text);
    }
    const std::size_t end = std::min(text.find(',', equals), text.size());
    const std::size_t label = find_name(class_names, text.substr(0, equals), "class", "--shares");
    double& share = shares[label];
    const auto read = std::from_chars(text.data() + equals + 1, text.data() + end, share);
    if (read.ec != std::errc() || read.ptr != text.data() + end || !std::isfinite(share) ||
        share < 0 || share > 1) {
      fail("--shares: \"{}\" needs a number from 0 to 1.", text.substr(0, end));
    }
    if (named[label]) fail("--shares: \"{}\" is named twice.", class_names[label]);
    named[label] = true;
    unnamed_counts[label] = 0;
    text.remove_prefix(std::min(text.find_first_not_of(' ', end + 1), text.size()));
  }
  constexpr double rounding = 0.011;  // Admits 0.33 three times.
  const double stated = shares.sum();
  shares += std::max(1 - stated, 0.0) * shares_of(unnamed_counts);
  if (std::abs(shares.sum() - 1) > rounding) {
    fail("--shares: the shares add up to {:g}, and must add up to 1.", stated);
  }
  return shares / shares.sum();
}

Vector read_shares(const std::string& text, std::span<const std::string> class_names,
                   const std::vector<int>& counts) {
  if (text == "equal") return equal_shares(counts);
  if (text == "training") return shares_of(counts);
  return parse_shares(text, class_names, counts);
}

std::vector<Floor> read_floors(const GoalOptions& options,
                               std::span<const std::string> class_names) {
  std::vector<Floor> floors;
  for (const auto& [name, recall] : options.min_recall) {
    const auto label = static_cast<ClassId>(find_name(class_names, name, "class", "--min-recall"));
    if (std::isnan(recall) || recall < 0 || recall >= 1) {
      fail("--min-recall {}={}: a floor is a share below 1, such as 0.95.", name, recall);
    }
    if (recall > 0) floors.push_back({label, recall});
  }
  return floors;
}

void check_ranges(const GoalOptions& options) {
  if (std::isnan(options.confidence) || options.confidence < 0.5 || options.confidence >= 1) {
    fail("--confidence {}: give a number from 0.5 to below 1, such as 0.9.", options.confidence);
  }
  if (const double unsure = options.unsure.value_or(0);
      std::isnan(unsure) || unsure < 0 || unsure >= 1) {
    fail("--unsure {}: give a share from 0 to below 1, such as 0.1.", unsure);
  }
}

}  // namespace

std::string_view objective_name(Objective objective) { return row_of(objective).name; }

Objective objective_named(std::string_view name, std::string_view context) {
  return static_cast<Objective>(find_name(names_of(objectives), name, "objective", context));
}

Vector Goal::shares() const {
  if (stated_shares.size() > 0) return stated_shares;
  return row_of(objective).equal_shares ? equal_shares(counts) : shares_of(counts);
}

Goal make_goal(const GoalOptions& options, std::span<const std::string> class_names,
               std::span<const int> counts) {
  if (counts.size() < 2)
    fail("A classifier needs at least two classes, and has {}.", counts.size());
  return override_goal({.counts = {counts.begin(), counts.end()}}, options, class_names);
}

Goal override_goal(Goal goal, const GoalOptions& options,
                   std::span<const std::string> class_names) {
  check_ranges(options);
  if (!options.objective.empty())
    goal.objective = objective_named(options.objective, "--objective");
  if (!options.costs.empty()) {
    if (!options.objective.empty() && goal.objective != Objective::cost) {
      fail("--costs and --objective {} are two different goals. Give one.", options.objective);
    }
    goal.objective = Objective::cost;
    goal.costs = read_cost_file(options.costs, class_names);
  }
  if (goal.objective != Objective::cost) {
    goal.costs = {};
  } else if (goal.costs.size() == 0) {
    fail("--objective cost needs a table of costs. Give it with --costs FILE.");
  }
  if (!options.min_recall.empty()) {
    goal.floors = read_floors(options, class_names);
    goal.confidence = options.confidence;
  }
  if (!options.shares.empty()) {
    goal.stated_shares = read_shares(options.shares, class_names, goal.counts);
  }
  goal.unsure = options.unsure.value_or(goal.unsure);
  return goal;
}

std::string describe(const Goal& goal, std::span<const std::string> class_names) {
  std::string text(row_of(goal.objective).aim);
  if (!row_of(goal.objective).equal_shares) {
    text += fmt::format(" at {} class shares", describe_shares(goal));
  }
  std::string_view joint = ", with recall of at least";
  for (const Floor& floor : goal.floors) {
    text += fmt::format("{} {:g}% for {}", joint, 100 * floor.recall, class_names[floor.label]);
    joint = " and";
  }
  if (!goal.floors.empty()) text += fmt::format(" ({:g}% confidence)", 100 * goal.confidence);
  return text;
}

std::string_view describe_shares(const Goal& goal) {
  if (goal.shares().isApprox(equal_shares(goal.counts))) return "equal";
  return goal.shares().isApprox(shares_of(goal.counts)) ? "training" : "stated";
}

Vector importance(const Goal& goal) {
  switch (goal.objective) {
    case Objective::accuracy:
      return centred(finite_log(goal.shares()));
    case Objective::f1:
      // F1 weighs recall, which wants equal shares, against precision, which wants the true ones.
      return centred(finite_log(goal.shares())) / 2;
    case Objective::cost: {
      // A class that is free to miss must still be learned, or it could not be told from others.
      constexpr double least_stake = 1e-4;
      const Vector stake = regret(goal.costs).rowwise().sum().cwiseProduct(goal.shares());
      const double largest = std::max(stake.maxCoeff(), std::numeric_limits<double>::min());
      return centred(finite_log((stake / largest).cwiseMax(least_stake)));
    }
    default:
      return Vector::Zero(goal.classes());
  }
}

Matrix costs_per_training_image(const Goal& goal) {
  const int classes = goal.classes();
  const Matrix costs = goal.objective == Objective::cost
                           ? regret(goal.costs)
                           : Matrix(1 - Matrix::Identity(classes, classes).array());
  const Vector weights =
      (finite_log(goal.shares()) - log_training_shares(goal.counts)).array().exp();
  return weights.asDiagonal() * costs;
}

Matrix regret(const Matrix& costs) {
  const Matrix avoidable = costs.colwise() - costs.rowwise().minCoeff();
  return avoidable / std::max(avoidable.maxCoeff(), std::numeric_limits<double>::min());
}

}  // namespace cosen
