#include "api/workplace.h"

#include <fmt/format.h>

#include <thread>

#include "core/resources.h"
#include "core/words.h"
#include "cosen/mpi_job.h"
#include "train/batch_size.h"
#include "train/settings.h"

namespace cosen {
namespace {

std::string describe(const Ranks& ranks) {
  const int used = ranks.threads() * ranks.on_this_machine();
  const bool tied = std::cmp_less_equal(2 * used, std::thread::hardware_concurrency());
  return fmt::format("Ranks: {}, with {} each.{}", ranks.count(), counted(thread_count(), "thread"),
                     tied ? " To let them use all cores, give mpirun --bind-to none." : "");
}

}  // namespace

Workplace::Workplace(const Data& data, const TrainOptions& options, std::string_view suffix,
                     const Monitor& caller)
    : ranks(options.job ? options.job->ranks() : alone()),
      monitor(ranks.is_first() ? caller : Monitor()),
      threads(options.threads == 0 && ranks.count() > 1 ? ranks.threads() : options.threads),
      folder(ranks.is_first() ? options.output : OutputOptions{.save = false}, data.name(), suffix,
             options.resume) {
  if (ranks.count() > 1) monitor.note(describe(ranks));
}

Task Workplace::prepare(const Data& data, TrainOptions options) const {
  // The plan is sized by the work that the time allows.
  options.plan.time *= ranks.count();
  Task task = cosen::prepare(data, options, monitor);
  if (ranks.count() > 1) require_agreement(settings_of(task, options), ranks);
  fit_batch_size(task, options.plan.batch_size > 0, available_memory() / ranks.on_this_machine(),
                 ranks, monitor);
  return task;
}

}  // namespace cosen
