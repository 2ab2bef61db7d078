#include "api/workplace.h"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "core/resources.h"
#include "core/words.h"
#include "cosen/mpi_job.h"
#include "train/batch_size.h"
#include "train/checkpoint.h"

namespace cosen {
namespace {

constexpr const char* cores_setting = "the count of cores planned for";

double cores_to_plan_for(const std::filesystem::path& folder, bool resume, Ranks& ranks) {
  Settings earlier = resume && !folder.empty() ? Checkpoint::settings_in(folder) : Settings();
  const double at_the_start = ranks.most(std::strtod(earlier[cores_setting].c_str(), nullptr));
  return at_the_start > 0 ? at_the_start : ranks.least(thread_count()) * ranks.count();
}

std::string describe(const Ranks& ranks) {
  const int used = ranks.threads() * ranks.on_this_machine();
  const bool tied = std::cmp_less_equal(2 * used, std::thread::hardware_concurrency());
  return fmt::format("Ranks: {}, with {} each.{}", ranks.count(), counted(thread_count(), "thread"),
                     tied ? " To let them use all cores, give mpirun --bind-to none." : "");
}

}  // namespace

Workplace::Workplace(const Data& data, const TrainOptions& options, Verb verb,
                     const Monitor& caller)
    : ranks(options.job ? options.job->ranks() : alone()),
      monitor(ranks.is_first() ? caller : Monitor()),
      threads(options.threads == 0 && ranks.count() > 1 ? ranks.threads() : options.threads),
      folder(ranks.is_first() ? options.output : OutputOptions{.save = false}, data.name(), verb,
             options.resume),
      planned_cores(cores_to_plan_for(folder.path(), options.resume, ranks)) {
  if (ranks.count() > 1) monitor.note(describe(ranks));
}

Task Workplace::prepare(const Data& data, const TrainOptions& options) const {
  // A plan is sized by the work that this process's threads do in the time allowed.
  TrainOptions scaled = options;
  scaled.plan.time *= planned_cores / thread_count();
  Task task = cosen::prepare(data, scaled, monitor);
  if (ranks.count() > 1) require_agreement(settings(task, options), ranks);
  fit_batch_size(task, options.plan, available_memory() / ranks.on_this_machine(), ranks, monitor);
  return task;
}

Settings Workplace::settings(const Task& task, const TrainOptions& options) const {
  Settings all = settings_of(task, options);
  all[cores_setting] = fmt::to_string(planned_cores);
  return all;
}

}  // namespace cosen
