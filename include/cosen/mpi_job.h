#pragma once

#include <memory>

namespace cosen {

class Ranks;

/// Joins the other processes that `mpirun` started, for `TrainOptions::job`. In a process that was
/// started otherwise it does nothing. MPI can start only once, so a program makes at most one.
class MpiJob {
 public:
  MpiJob();
  ~MpiJob();
  MpiJob(const MpiJob&) = delete;
  MpiJob& operator=(const MpiJob&) = delete;

  /// Whether this is the process that reports and writes, and that gets the result of `train`.
  bool is_first() const;

  Ranks& ranks() const;

 private:
  std::unique_ptr<Ranks> ranks_;
};

}  // namespace cosen
