#include "api/summary.h"
#include "api/workplace.h"
#include "core/fail.h"
#include "cosen/cosen.h"
#include "model/model_file.h"
#include "train/features.h"
#include "train/outcome.h"

namespace cosen {
namespace {

/// What `--time` keeps back for writing the model and the report.
constexpr double seconds_to_finish = 2;

Results results_of(const Fit& result, const Task& task, const TrainOptions& options) {
  Results results = summarise(result.classifier, task.data, task.inspection, result.source,
                              result.measured, options.output);
  results.training = result.training;
  results.provenance = provenance_of(task, options, result.head_recipe);
  return results;
}

/// The run that the folder holds, if it has finished.
std::optional<Run> recall(const Checkpoint& outcome, const Task& task, const TrainOptions& options,
                          const Workplace& place) {
  std::optional<Run> run;
  outcome.load([&](const Record& record) {
    run = {Model(Classifier())};
    if (!place.ranks.is_first()) return;
    Fit result = restore_outcome(record, task, load_classifier(place.folder.path()));
    run->results = results_of(result, task, options);
    run->model = Model(std::move(result.classifier));
    place.monitor.note(fmt::format("{} has finished already.", place.folder.path().string()));
  });
  return run;
}

/// Writes with `write`, and says that nothing is lost if that fails.
void write_out(const Checkpoint& checkpoint, const std::function<void()>& write) {
  try {
    write();
  } catch (const Error& error) {
    if (!checkpoint.has_begun()) throw;
    fail("{}. Once that is mended, --resume goes on from the checkpoint.", error.what());
  }
}

}  // namespace

Run train(const Data& data, const TrainOptions& options, const Monitor& monitor) {
  const Moment start = std::chrono::steady_clock::now();
  check_method(options.method);
  const Workplace place(data, options, Verb::train, monitor);
  const std::filesystem::path& folder = place.folder.path();
  Task task = place.prepare(data, options);

  const Checkpoint checkpoint(folder, place.settings(task, options), options.resume, place.ranks,
                              place.monitor);
  const Checkpoint outcome = checkpoint / "outcome";
  if (std::optional<Run> finished = recall(outcome, task, options, place)) return *finished;
  add_features(task, checkpoint, place.ranks, place.monitor);

  Attempt attempt{options.method, options.seed, {}, checkpoint, &place.ranks};
  if (const double time = options.plan.time; time > 0) {
    // If loading took all the time, a late model is still better than an untrained one.
    attempt.seconds = std::max(time - seconds_since(start) - seconds_to_finish, time / 4);
  }
  Fit result = fit(task, attempt, place.monitor);
  if (!place.ranks.is_first()) return {Model(Classifier())};

  if (!folder.empty()) {
    write_out(checkpoint, [&] { save_classifier(result.classifier, folder / model_file_name); });
  }
  Results results = results_of(result, task, options);
  write_out(checkpoint, [&] { place.folder.write_report(results, place.monitor); });
  if (outcome.save([&] { return outcome_of(result); })) outcome.keep_only_this();
  return {Model(std::move(result.classifier)), std::move(results)};
}

}  // namespace cosen
