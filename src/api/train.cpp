#include "api/run_folder.h"
#include "api/summary.h"
#include "core/parallel.h"
#include "cosen/cosen.h"
#include "model/model_file.h"

namespace cosen {
namespace {

/// What `--time` keeps back for writing the model and the report.
constexpr double seconds_to_finish = 2;

}  // namespace

Run train(const std::filesystem::path& data, const TrainOptions& options, const Monitor& monitor) {
  const Moment start = std::chrono::steady_clock::now();
  check_method(options.method);
  const ThreadLimit threads(options.threads);
  const RunFolder folder(options.output, data, "");
  const Task task = prepare(data, options, monitor);

  Attempt attempt{options.method, options.seed};
  if (const double time = options.plan.time; time > 0) {
    // If loading took all the time, a late model is still better than an untrained one.
    attempt.seconds = std::max(time - seconds_since(start) - seconds_to_finish, time / 4);
  }
  Fit result = fit(task, attempt, monitor);
  if (!folder.path().empty()) save_classifier(result.classifier, folder.path() / model_file_name);

  Results results = summarise(result.classifier, task.data, task.inspection, result.source,
                              result.measured, options.output);
  results.training = std::move(result.training);
  results.provenance = provenance_of(task, options);
  folder.write_report(results, monitor);
  return {Model(std::move(result.classifier)), std::move(results)};
}

}  // namespace cosen
