#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "api/summary.h"
#include "api/workplace.h"
#include "core/fail.h"
#include "cosen/cosen.h"
#include "costs/statistics.h"
#include "train/features.h"

namespace cosen {
namespace {

constexpr int most_seeds = 1000;

/// `options` for a name such as "ce" or "ce+fitted".
MethodOptions method_named(const std::string& name, MethodOptions options) {
  const std::size_t plus = name.find('+');
  options.method = name.substr(0, plus);
  if (plus != std::string::npos) options.rule = name.substr(plus + 1);
  return options;
}

/// The figures that methods are compared on, the goal's own first.
std::vector<Headline> figures_of(const Metrics& metrics) {
  std::vector<Headline> figures{metrics.headline};
  for (Headline other : {Headline{"balanced accuracy", metrics.balanced_accuracy},
                         Headline{"worst-class recall", metrics.worst_recall},
                         Headline{"accuracy", metrics.accuracy}}) {
    if (other.name != metrics.headline.name) figures.push_back(std::move(other));
  }
  return figures;
}

Estimate with_interval(const Mean& mean) {
  return mean.runs > 1 ? mean.estimate : Estimate{mean.estimate.value, std::nan(""), std::nan("")};
}

void record(const Metrics& metrics, double seconds, int seeds, ComparedMethod& method) {
  const std::vector<Headline> figures = figures_of(metrics);
  method.standings.resize(figures.size());
  for (std::size_t i = 0; i < figures.size(); ++i) {
    method.standings[i].values.push_back(figures[i].estimate.value);
  }
  for (std::size_t label = 0; label < method.recall.size(); ++label) {
    const std::optional<Estimate>& recall = metrics.classes[label].recall;
    method.recall[label] += (recall ? recall->value : std::nan("")) / seeds;
  }
  method.seconds += seconds / seeds;
}

void rank(Comparison& comparison) {
  const ComparedMethod& reference = comparison.methods[comparison.reference];
  for (ComparedMethod& method : comparison.methods) {
    for (std::size_t i = 0; i < method.standings.size(); ++i) {
      Standing& standing = method.standings[i];
      standing.mean = with_interval(mean_over_runs(standing.values));
      if (&method == &reference) continue;
      const Mean difference = paired_difference(standing.values, reference.standings[i].values);
      standing.difference = with_interval(difference);
      standing.within_noise = difference.within_noise();
    }
  }
}

}  // namespace

Comparison compare(const Data& data, const CompareOptions& options, const Monitor& monitor) {
  if (options.resume) fail("A comparison cannot be resumed. Leave out resume.");
  if (options.methods.empty()) fail("--methods names no method.");
  if (options.seeds < 1 || options.seeds > most_seeds) {
    fail("--seeds is {}. It must lie between 1 and {}.", options.seeds, most_seeds);
  }
  for (const std::string& name : options.methods) check_method(method_named(name, options.method));
  const Workplace place(data, options, Verb::compare, monitor);
  Task task = place.prepare(data, options);
  add_features(task, {}, place.ranks, place.monitor);
  Attempt attempt{.ranks = &place.ranks};
  if (options.plan.time > 0) attempt.seconds = options.plan.time;

  Comparison comparison{.goal = describe(task.goal, task.classes),
                        .classes = task.classes,
                        .seeds = std::vector<std::uint64_t>(options.seeds),
                        .findings = task.inspection.findings,
                        .unreadable = static_cast<int>(task.inspection.unreadable.size()),
                        .provenance = provenance_of(task, options)};
  std::ranges::iota(comparison.seeds, options.seed);
  for (const std::string& name : options.methods) {
    comparison.methods.push_back(
        {.name = name, .recall = std::vector<double>(task.classes.size())});
  }

  for (const std::uint64_t seed : comparison.seeds) {
    for (ComparedMethod& method : comparison.methods) {
      attempt.method = method_named(method.name, options.method);
      attempt.seed = seed;
      const std::string run = fmt::format("{}, seed {}", method.name, seed);
      const Fit result =
          fit(task, attempt, {.warn = place.monitor.warn, .progress = [&](auto stage, double done) {
                                place.monitor.progress(fmt::format("{} {}", stage, run), done);
                              }});
      if (result.source == Source::none)
        fail("{}: too few images to measure any.", data.name().string());
      const Metrics metrics = measure(task.data, result.measured, task.goal);
      record(metrics, result.training.seconds, options.seeds, method);
      place.monitor.note(
          fmt::format("{}: balanced accuracy {:.1f}%", run, 100 * metrics.balanced_accuracy.value));

      comparison.training_images = result.classifier.training_counts;
      comparison.source = result.source;
      comparison.images = metrics.images;
      comparison.measures.clear();
      for (const Headline& figure : figures_of(metrics))
        comparison.measures.push_back({figure.name, figure.is_cost});
    }
  }
  rank(comparison);
  place.folder.write_report(comparison, place.monitor);
  return comparison;
}

}  // namespace cosen
