/// Rebuilds the tables of docs/results.md.
///
/// Usage: accuracy FOLDER [SET...], where FOLDER holds the data sets that are named below.
#include <algorithm>
#include <cstdio>
#include <iostream>

#include "costs/method.h"
#include "studies.h"
#include "train/features.h"

namespace cosen::bench {
namespace {

constexpr int seeds = 3;

struct Set {
  std::string name;
  std::string imbalance;
  PlanOptions plan;
  bool every_method = false;
  /// A class to study a recall floor on.
  std::string floored_class;
};

const std::vector<Set> sets{
    {"fashion-mnist", "100:shuffled", {.epochs = 4}, true},
    {"skin-lesions", "", {.model = "resnet18", .freeze = "all"}, true, "mel"},
    {"mnist", "odd=0.1", {.epochs = 2}},
    {"cifar10-lt", "", {.epochs = 8}},
    {"caltech101.csv", "odd=0.1", {.model = "resnet18", .freeze = "all"}},
};

std::vector<Contender> rows_for(const Set& set) {
  std::vector<Contender> rows;
  const auto add = [&](const std::string& method) {
    if (std::ranges::count(rows, method, &Contender::name) == 0) rows.push_back({method, {method}});
  };
  for (const char* method : {"cosen", "logit-adjust", "cosen-paper", "ce"}) add(method);
  rows.push_back({"ce+fitted", {.method = "ce", .rule = "fitted"}});
  rows.push_back({.name = "cosen+worst-class", .goal = {.objective = "worst-class"}});
  if (!set.every_method) return rows;
  std::ranges::for_each(method_names(), add);
  for (const char* loss : {"hinge", "mse"}) {
    for (const char* method : {"ce", "cosen"}) {
      rows.push_back({fmt::format("{}+{}", method, loss), {.method = method, .loss = loss}});
    }
  }
  return rows;
}

/// Each seed draws its own cut, unless that would mean computing features again.
std::vector<Task> tasks_for(const Set& set, const std::filesystem::path& folder) {
  std::vector<Task> tasks;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const TrainOptions options{
        .data = {.imbalance = set.imbalance}, .plan = set.plan, .seed = seed};
    const bool same = seed > 0 && (set.imbalance.empty() || tasks[0].plan.start == Start::head);
    tasks.push_back(same ? tasks[0] : prepare(folder / set.name, options, {}));
    if (!same) add_features(tasks.back());
  }
  return tasks;
}

void heading(const Set& set, std::string_view study) {
  fmt::print("\n### {}: {}\n\n", set.name, study);
  std::fflush(stdout);
}

void run(const std::filesystem::path& folder, std::span<char*> wanted) {
  Runs differences;
  for (const Set& set : sets) {
    if (!wanted.empty() && std::ranges::count(wanted, set.name) == 0) continue;
    std::vector<Task> tasks = tasks_for(set, folder);
    heading(set, describe(tasks[0]));
    const Runs own = compare_methods(tasks, rows_for(set));
    differences.insert(differences.end(), own.begin(), own.end());
    if (set.every_method) {
      heading(set, "randomised proportional costs");
      compare_costs(tasks);
    }
    if (!set.floored_class.empty()) {
      heading(set, "a recall floor of 0.9");
      study_floor(tasks[0], set.floored_class);
      heading(set, "held-out less test figures");
      study_flattery(tasks[0]);
    }
  }
  fmt::print("\nBalanced accuracy, cosen less logit-adjust, over all runs: {}\n",
             in_points(mean_over_runs(differences), true));
}

}  // namespace
}  // namespace cosen::bench

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "Usage: accuracy FOLDER [SET...]\n";
    return 2;
  }
  try {
    cosen::bench::run(argv[1], std::span(argv, argc).subspan(2));
  } catch (const std::exception& error) {
    std::cerr << "Error: " << error.what() << '\n';
    return 1;
  }
}
