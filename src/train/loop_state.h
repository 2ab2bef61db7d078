/// Where the epoch loop stands, and how a checkpoint holds that.
#pragma once

#include <optional>
#include <vector>

#include "train/epochs.h"

namespace cosen {

/// An epoch that may become the model.
struct Candidate {
  double score = 0;
  Weights weights;
  MethodState method;
  /// For the held-out samples of all students.
  Rows outputs;
};

/// With the engines and the method, all that training carries from one step to the next. Random
/// numbers need no place here, since they follow from the seed, the epoch and the step.
struct LoopState {
  /// The last is under way, unless `step` is 0.
  std::vector<Epoch> epochs;
  std::size_t step = 0;
  std::int64_t images_trained = 0;
  /// The time spent, as of the last save.
  double seconds = 0;
  /// The loss of the very first batch.
  double first_loss = 0;
  std::optional<Candidate> best;
  /// If so, `best` is the result, and the engines and the method are of no more use.
  bool finished = false;
};

Record record_of(const LoopState& state, std::span<const Student> students, const Method& method);

/// Also puts the students and the method back as they were.
LoopState restore_loop(const Record& record, std::span<Student> students, Method& method);

void put_epochs(const std::vector<Epoch>& epochs, Record& record);
std::vector<Epoch> read_epochs(const Record& record, std::size_t classes);

/// The largest count that a checkpoint may state. A double holds it exactly.
constexpr double largest_count = 1e15;

}  // namespace cosen
