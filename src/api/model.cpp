#include "cosen/model.h"

#include <algorithm>

#include "api/run_folder.h"
#include "api/summary.h"
#include "core/parallel.h"
#include "cosen/error.h"
#include "data/audit.h"
#include "data/listing.h"
#include "model/model_file.h"

namespace cosen {
namespace {

/// Decodes and classifies one batch of pictures. No cache is made: they are read only once.
std::vector<Prediction> predict_batch(const Classifier& classifier, Engine& engine,
                                      std::span<const ImageSource> sources) {
  const Shape shape = classifier.preprocessing.shape;
  std::vector<std::uint8_t> pixels(sources.size() * shape.size());
  std::vector<Prediction> predictions(sources.size());
  ImageBatch batch{shape, std::vector<const std::uint8_t*>(sources.size())};
  parallel_for(sources.size(), [&](std::size_t i) {
    const std::span own = std::span(pixels).subspan(i * shape.size(), shape.size());
    batch.images[i] = own.data();
    predictions[i].name = sources[i].name;
    try {
      decode_image(sources[i], classifier.preprocessing, own);
    } catch (const Error& error) {
      predictions[i].problem = error.what();
    }
  });

  const Rows outputs = engine.infer(batch).outputs;
  const Rows probabilities = classifier.decider.probabilities(outputs);
  const std::vector<Answer> answers = classifier.decider.decide(outputs);
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    if (!predictions[i].problem.empty()) continue;
    predictions[i] = {sources[i].name,
                      classifier.class_names[answers[i].label],
                      answers[i].confidence,
                      answers[i].unsure,
                      {probabilities.row(i).begin(), probabilities.row(i).end()}};
  }
  return predictions;
}

/// A model does not remember its images, but there are signs that it has seen those of a `part`.
void doubt_seen_images(const Classifier& classifier, const Dataset& data, Part part,
                       std::vector<std::string>& findings) {
  std::vector<int> counts = count_labels(data.labels, data.class_names.size());
  counts.resize(classifier.class_names.size());
  if (part == Part::train && counts == classifier.decider.goal.counts) {
    findings.emplace_back(
        "Every class has as many images as in training. If they are the same ones, the figures "
        "flatter.");
  } else if (part == Part::validation) {
    findings.emplace_back(
        "These are the data's validation images. If training had them too, the figures flatter.");
  }
}

}  // namespace

Model Model::load(const std::filesystem::path& run) { return Model(load_classifier(run)); }

Model::Model(Classifier classifier)
    : classifier_(std::make_shared<const Classifier>(std::move(classifier))) {}

const std::vector<std::string>& Model::classes() const { return classifier_->class_names; }

void Model::save(const std::filesystem::path& file) const { save_classifier(*classifier_, file); }

Model Model::with_goal(const GoalOptions& goal, const Monitor& monitor) const {
  Classifier changed = *classifier_;
  changed.decider = changed.decider.for_goal(override_goal(changed.decider.goal, goal, classes()));
  for (const std::string& doubt : changed.decider.doubts(classes())) monitor.warn(doubt);
  return Model(std::move(changed));
}

void Model::predict(std::span<const std::filesystem::path> paths,
                    const std::function<void(const Prediction&)>& receive, int threads,
                    const Monitor& monitor) const {
  const ThreadLimit limit(threads);
  const std::vector<ImageSource> sources = list_images(paths);
  Engine engine(classifier_->network, classifier_->weights);
  for (std::span left(sources); !left.empty();) {
    const std::size_t count = std::min(inference_batch_size(), left.size());
    std::ranges::for_each(predict_batch(*classifier_, engine, left.first(count)), receive);
    left = left.subspan(count);
    monitor.progress("Predicting", 1 - static_cast<double>(left.size()) / sources.size());
  }
}

Results Model::evaluate(const std::filesystem::path& data, const EvaluateOptions& options,
                        const Monitor& monitor) const {
  const ThreadLimit limit(options.threads);
  const RunFolder folder(options.output, data, "-evaluation");
  Listing listing = list_data(data, options.data, monitor);
  const Part part = std::ranges::max(listing.samples, {}, &Sample::part).part;
  const Dataset dataset = load_dataset(take_as(Part::test, take_as(part, std::move(listing))),
                                       classifier_->preprocessing, monitor, classes());
  const Indices images = dataset.in(Part::test);
  Inspection inspection = audit(dataset);
  doubt_seen_images(*classifier_, dataset, part, inspection.findings);

  Engine engine(classifier_->network, classifier_->weights);
  Inference inference = infer_all(engine, batches_of(dataset.images), images,
                                  [&](double done) { monitor.progress("Measuring", done); });
  const Scored scored = score(images, std::move(inference), classifier_->decider);
  Results results =
      summarise(*classifier_, dataset, inspection, Source::test_set, scored, options.output);
  folder.write_report(results, monitor);
  return results;
}

}  // namespace cosen
