#include "model/inference.h"

#include <algorithm>

#include "core/parallel.h"
#include "data/augment.h"

namespace cosen {

BatchMaker batches_of(const Images& images) {
  return [&images](std::span<const std::size_t> samples) { return make_batch(images, samples); };
}

BatchMaker batches_of(const Rows& features) {
  return [&features](std::span<const std::size_t> samples) {
    FeatureBatch batch;
    for (const std::size_t sample : samples) batch.push_back(features.row(sample).data());
    return batch;
  };
}

std::size_t inference_batch_size() { return 32 * static_cast<std::size_t>(thread_count()); }

Inference infer_all(Engine& engine, const BatchMaker& batch, std::span<const std::size_t> samples,
                    const std::function<void(double)>& progress) {
  Inference all;
  for (std::size_t first = 0; first < samples.size(); first += inference_batch_size()) {
    const std::size_t count = std::min(inference_batch_size(), samples.size() - first);
    const Inference part = engine.infer(batch(samples.subspan(first, count)));
    all.outputs.resize(samples.size(), part.outputs.cols());
    all.features.resize(samples.size(), part.features.cols());
    all.outputs.middleRows(first, count) = part.outputs;
    all.features.middleRows(first, count) = part.features;
    if (progress)
      progress(static_cast<double>(first + count) / static_cast<double>(samples.size()));
  }
  return all;
}

Scored score(Indices images, Inference inference, const Decider& decider) {
  if (images.empty()) return {};
  Rows probabilities = decider.probabilities(inference.outputs);
  std::vector<Answer> answers = decider.decide(inference.outputs);
  return {std::move(images), std::move(inference), std::move(probabilities), std::move(answers)};
}

void append(Rows& rows, const Rows& more) {
  if (more.size() == 0) return;
  rows.conservativeResize(rows.rows() + more.rows(), more.cols());
  rows.bottomRows(more.rows()) = more;
}

void append(Scored& scored, const Scored& more) {
  scored.images.insert(scored.images.end(), more.images.begin(), more.images.end());
  append(scored.inference.outputs, more.inference.outputs);
  append(scored.inference.features, more.inference.features);
  append(scored.probabilities, more.probabilities);
  scored.answers.insert(scored.answers.end(), more.answers.begin(), more.answers.end());
}

}  // namespace cosen
