/// Running a trained network over more samples than fit in one batch.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "costs/decider.h"
#include "data/pixels.h"
#include "engine/engine.h"

namespace cosen {

/// Gives the batch for some samples.
using BatchMaker = std::function<Batch(std::span<const std::size_t>)>;

/// The images, or the rows of features, must outlive the result.
BatchMaker batches_of(const Images& images);
BatchMaker batches_of(const Rows& features);

/// Enough samples to keep every thread busy.
std::size_t inference_batch_size();

/// One row for each of `samples`. `progress` gets the share that is done.
Inference infer_all(Engine& engine, const BatchMaker& batch, std::span<const std::size_t> samples,
                    const std::function<void(double)>& progress = {});

/// What a classifier made of some images of a data set.
struct Scored {
  Indices images;
  /// One row, or entry, for each of `images`.
  Inference inference;
  Rows probabilities;
  std::vector<Answer> answers;
};

Scored score(Indices images, Inference inference, const Decider& decider);

/// Adds the rows of `more` below those of `rows`, which may be empty.
void append(Rows& rows, const Rows& more);
void append(Scored& scored, const Scored& more);

}  // namespace cosen
