/// The processes that share a run. Each holds all the data and the whole network, and works on its
/// share of every batch. A run on its own is the case of one rank.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/engine.h"
#include "model/inference.h"
#include "train/record.h"

namespace cosen {

/// Every rank must make the same calls in the same order, but for those that are `const`.
class Ranks : public Peers {
 public:
  /// This process, from 0.
  virtual int rank() const = 0;
  /// How many ranks run on this machine, this one included.
  virtual int on_this_machine() const = 0;
  /// The threads that every rank can run without crowding another.
  virtual int threads() const = 0;

  /// The smallest of all ranks' values.
  virtual double least(double value) = 0;
  /// Replaces `bytes` by those of the first rank.
  virtual void broadcast(std::string& bytes) = 0;
  /// All ranks' rows, in their order.
  virtual Rows gather(Rows own) = 0;

  /// The one that speaks and writes.
  bool is_first() const { return rank() == 0; }
  double most(double value) { return -least(-value); }
  std::span<const std::size_t> share_of(std::span<const std::size_t> samples) const {
    return slice(samples, rank(), count());
  }

  /// One of `parts` pieces whose sizes differ by at most one.
  static std::span<const std::size_t> slice(std::span<const std::size_t> samples, std::size_t part,
                                            std::size_t parts) {
    return {samples.begin() + part * samples.size() / parts,
            samples.begin() + (part + 1) * samples.size() / parts};
  }
};

/// This process on its own.
Ranks& alone();

/// The processes that `mpirun` started. MPI runs for as long as the result lives.
std::unique_ptr<Ranks> join_mpi_ranks();

/// The first rank's `record`, on every rank.
Record of_the_first(Ranks& ranks, const Record& record);

/// As `infer_all`, with the samples shared out. Every rank gets the whole result.
Inference infer_together(Ranks& ranks, Engine& engine, const BatchMaker& batch,
                         std::span<const std::size_t> samples,
                         const std::function<void(double)>& progress = {});

}  // namespace cosen
