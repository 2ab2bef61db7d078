#include "core/parallel.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>

#include "core/fail.h"
#include "core/resources.h"

namespace cosen {

int thread_count() { return omp_get_max_threads(); }

ThreadLimit::ThreadLimit(int threads) : previous_(thread_count()) {
  constexpr int most_threads = 1024;
  if (threads < 0 || threads > most_threads) {
    fail("--threads is {}. It must lie between 1 and {}.", threads, most_threads);
  }
  // OpenMP counts the cores that a container may run on, but not its share of their time.
  static const double quota = std::max(std::floor(core_quota()), 1.0);
  omp_set_num_threads(threads > 0 ? threads : static_cast<int>(std::min<double>(previous_, quota)));
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job,
                  const std::function<void(double)>& progress) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
#pragma omp parallel if (count > 1)
  try {
    for (std::size_t index = next++; index < count; index = next++) {
      job(index);
      if (progress && omp_get_thread_num() == 0) {
        progress(static_cast<double>(index) / static_cast<double>(count));
      }
    }
  } catch (...) {
    next = count;
#pragma omp critical(cosen_parallel_for)
    if (!failure) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
  if (progress) progress(1);
}

void on_threads(int count, const std::function<void(int)>& job) {
  if (count == 1) {
    job(0);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(static, 1)
  for (int index = 0; index < count; ++index) {
    try {
      job(index);
    } catch (...) {
#pragma omp critical(cosen_parallel_for)
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cosen
