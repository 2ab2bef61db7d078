#include "costs/goal.h"
#include "studies.h"

namespace cosen::bench {
namespace {

/// Entry (p, q) is uniform between 0 and 10 n(q) / n(p), as in Chung, Lin and Yang.
Goal with_random_costs(const Task& task, std::uint64_t seed) {
  Random random = random_stream(seed, "proportional costs");
  Goal goal = make_goal({}, task.classes, task.counts);
  goal.objective = Objective::cost;
  goal.costs = Matrix::NullaryExpr(goal.classes(), goal.classes(), [&](auto p, auto q) {
    const double most = p == q ? 0 : 10.0 * task.counts[q] / task.counts[p];
    return most * std::uniform_real_distribution<double>()(random);
  });
  return goal;
}

Metrics run(Task& task, const Goal& goal, const MethodOptions& method, std::uint64_t seed) {
  task.goal = goal;
  return measure(task.data, fit(task, {method, seed}, {}).measured, goal);
}

}  // namespace

Runs compare_methods(std::span<Task> tasks, const std::vector<Contender>& rows) {
  struct Figures {
    Runs balanced, worst, accuracy, calibration;
  };
  std::vector<Figures> table(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::uint64_t seed = 0; Task& task : tasks) {
      const Goal goal = make_goal(rows[row].goal, task.classes, task.counts);
      const Metrics metrics = run(task, goal, rows[row].method, seed++);
      table[row].balanced.push_back(metrics.balanced_accuracy.value);
      table[row].worst.push_back(metrics.worst_recall.value);
      table[row].accuracy.push_back(metrics.accuracy.value);
      table[row].calibration.push_back(metrics.calibration.error);
    }
  }

  const Figures& reference = table[1];
  fmt::print(
      "| Method | Balanced accuracy | Less `{0}` | Worst recall | Less `{0}` | Accuracy | ECE |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      rows[1].name);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Figures& own = table[row];
    const auto mean = [](const Runs& runs) { return mean_over_runs(runs).estimate.value; };
    const auto less = [&](const Runs& runs, const Runs& base) {
      return row == 1 ? "" : in_points(paired_difference(runs, base), true);
    };
    fmt::print("| `{}` | {:.2f} | {} | {:.1f} | {} | {:.1f} | {:.3f} |\n", rows[row].name,
               100 * mean(own.balanced), less(own.balanced, reference.balanced),
               100 * mean(own.worst), less(own.worst, reference.worst), 100 * mean(own.accuracy),
               mean(own.calibration));
  }
  Runs differences;
  for (std::size_t seed = 0; seed < tasks.size(); ++seed) {
    differences.push_back(table[0].balanced[seed] - reference.balanced[seed]);
  }
  return differences;
}

void compare_costs(std::span<Task> tasks) {
  const std::vector<std::string> rows{"ce", "cosen", "logit-adjust", "sosr"};
  fmt::print(
      "| Method | Expected cost | Change from `ce` with the Bayes rule, % |\n|---|--:|--:|\n");
  Runs plain;
  for (const std::string& row : rows) {
    Runs costs;
    Runs changes;
    for (std::size_t seed = 0; seed < tasks.size(); ++seed) {
      Task& task = tasks[seed];
      costs.push_back(
          run(task, with_random_costs(task, seed), {.method = row}, seed).headline.estimate.value);
      if (row == rows.front()) plain.push_back(costs.back());
      changes.push_back(costs.back() / plain[seed] - 1);
    }
    fmt::print("| `{}` | {:.3f} | {} |\n", row, mean_over_runs(costs).estimate.value,
               row == rows.front() ? "" : in_points(mean_over_runs(changes), true));
  }
}

}  // namespace cosen::bench
