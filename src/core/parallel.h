#pragma once

#include <cstddef>
#include <functional>

namespace cosen {

/// How many threads parallel work uses.
int thread_count();

/// Sets the thread count for as long as it lives. Zero keeps the default: every core available.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int previous_;
};

/// Calls `job(0)` to `job(count - 1)` on all threads, each taking the next index as it becomes
/// free. The first exception ends the loop and reaches the caller.
///
/// `progress` gets the share that is done, on the caller's thread only.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job,
                  const std::function<void(double)>& progress = {});

/// Calls `job(0)` to `job(count - 1)`, each always on the same thread, whose cache then still holds
/// what that job touched last time. The first exception reaches the caller.
void on_threads(int count, const std::function<void(int)>& job);

}  // namespace cosen
