#include "train/features.h"

#include <numeric>

#include "core/fail.h"

namespace cosen {

Rows features_of(const Network& network, const Weights& weights, const Images& images,
                 const Checkpoint& checkpoint, Ranks& ranks, const Monitor& monitor) {
  Rows features(images.size(), feature_count(network));
  std::size_t done = 0;

  // Each save adds a part with the rows since the last one, named after the first of them.
  const auto take_part = [&](const Record& record) {
    const Rows rows = record.rows("features", images.size() - done, features.cols());
    if (rows.size() == 0) fail("It holds no features.");
    features.middleRows(done, rows.rows()) = rows;
    done += rows.rows();
  };
  while ((checkpoint / fmt::to_string(done)).load(take_part)) {
    monitor.progress("Computing features", static_cast<double>(done) / images.size());
  }

  Engine engine(network, weights);
  for (std::size_t saved = done; done < images.size();) {
    Indices block(std::min(inference_batch_size() * ranks.count(), images.size() - done));
    std::ranges::iota(block, done);
    features.middleRows(done, block.size()) =
        infer_together(ranks, engine, batches_of(images), block).features;
    done += block.size();

    const auto show = [&] {
      monitor.progress("Computing features", static_cast<double>(done) / images.size());
    };
    const auto record = [&] {
      Record unsaved;
      unsaved.put("features", Rows(features.middleRows(saved, done - saved)));
      return unsaved;
    };
    const Checkpoint part = checkpoint / fmt::to_string(saved);
    if (part.offer(show, record) || (done == images.size() && part.save(record))) saved = done;
  }
  return features;
}

void add_features(Task& task, const Checkpoint& checkpoint, Ranks& ranks, const Monitor& monitor) {
  if (task.plan.start != Start::head || task.features.size() > 0) return;
  task.features = features_of(task.plan.network, task.weights, task.data.images,
                              checkpoint / "features", ranks, monitor);
}

}  // namespace cosen
