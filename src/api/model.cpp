#include "cosen/model.h"

#include <algorithm>

#include "api/run_folder.h"
#include "api/summary.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/words.h"
#include "data/audit.h"
#include "data/listing.h"
#include "data/memory.h"
#include "model/engine_pool.h"
#include "model/model_file.h"

namespace cosen {
namespace {

/// A network's view of a batch of sources, some of which may be unreadable.
struct Seen {
  std::span<const ImageSource> sources;
  /// For each source, why it could not be read, or nothing.
  std::vector<std::string> problems;
  Inference inference;
};

/// No cache is made: the pictures are read only once.
Seen see(Engine& engine, const Preprocessing& preprocessing, std::span<const ImageSource> sources) {
  Seen seen{sources, std::vector<std::string>(sources.size())};
  if (preprocessing.vector_length > 0) {
    const Rows vectors = read_vectors(sources);
    FeatureBatch batch;
    for (const auto row : vectors.rowwise()) batch.push_back(row.data());
    seen.inference = engine.infer(batch);
    return seen;
  }
  const Shape shape = preprocessing.shape;
  std::vector<std::uint8_t> pixels(sources.size() * shape.size());
  ImageBatch batch{shape, std::vector<const std::uint8_t*>(sources.size())};
  parallel_for(sources.size(), [&](std::size_t i) {
    const std::span own = std::span(pixels).subspan(i * shape.size(), shape.size());
    batch.images[i] = own.data();
    try {
      decode_image(sources[i], preprocessing, own);
    } catch (const Error& error) {
      seen.problems[i] = error.what();
    }
  });
  seen.inference = engine.infer(batch);
  return seen;
}

/// Gives `receive` one batch of `inputs` after another.
void see_all(const Classifier& classifier, EnginePool& engines, std::span<const Input> inputs,
             const std::function<void(const Seen&)>& receive, const Monitor& monitor) {
  const Preprocessing& preprocessing = classifier.preprocessing;
  const std::vector<ImageSource> sources = list_inputs(inputs, preprocessing.vector_length);
  engines.lend(classifier.network, classifier.weights, [&](Engine& engine) {
    for (std::span left(sources); !left.empty();) {
      const std::size_t count = std::min(inference_batch_size(), left.size());
      receive(see(engine, preprocessing, left.first(count)));
      left = left.subspan(count);
      monitor.progress("Predicting", 1 - static_cast<double>(left.size()) / sources.size());
    }
  });
}

void require_same_kind(const Preprocessing& preprocessing, const Data& data) {
  const auto kind = [](int length) {
    return length == 0 ? "images" : fmt::format("vectors of {}", counted(length, "feature"));
  };
  const int given = vector_length_of(data);
  if (given == preprocessing.vector_length) return;
  fail("{}: holds {}, and the model takes {}.", data.name().string(), kind(given),
       kind(preprocessing.vector_length));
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

Model Model::from_bytes(std::string_view bytes) {
  return Model(parse_classifier(bytes, "The model"));
}

Model::Model(Classifier classifier)
    : classifier_(std::make_shared<const Classifier>(std::move(classifier))),
      engines_(std::make_shared<EnginePool>()) {}

const std::vector<std::string>& Model::classes() const { return classifier_->class_names; }

std::string Model::to_bytes() const { return classifier_bytes(*classifier_); }

Model Model::with_goal(const GoalOptions& goal, const Monitor& monitor) const {
  Classifier changed = *classifier_;
  changed.decider = changed.decider.for_goal(override_goal(changed.decider.goal, goal, classes()));
  for (const std::string& doubt : changed.decider.doubts(classes())) monitor.warn(doubt);
  Model model(std::move(changed));
  model.engines_ = engines_;
  return model;
}

void Model::predict(std::span<const Input> inputs,
                    const std::function<void(const Prediction&)>& receive, int threads,
                    const Monitor& monitor) const {
  const ThreadLimit limit(threads);
  const auto answer = [&](const Seen& seen) {
    const Rows probabilities = classifier_->decider.probabilities(seen.inference.outputs);
    const std::vector<Answer> answers = classifier_->decider.decide(seen.inference.outputs);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (!seen.problems[i].empty()) {
        receive({.name = seen.sources[i].name, .problem = seen.problems[i]});
        continue;
      }
      receive({seen.sources[i].name,
               classes()[answers[i].label],
               answers[i].confidence,
               answers[i].unsure,
               {probabilities.row(i).begin(), probabilities.row(i).end()}});
    }
  };
  see_all(*classifier_, *engines_, inputs, answer, monitor);
}

void Model::predict(std::span<const std::filesystem::path> paths,
                    const std::function<void(const Prediction&)>& receive, int threads,
                    const Monitor& monitor) const {
  predict(std::vector<Input>(paths.begin(), paths.end()), receive, threads, monitor);
}

Embeddings Model::embed(std::span<const Input> inputs, int threads, const Monitor& monitor) const {
  const ThreadLimit limit(threads);
  const Network& network = classifier_->network;
  Embeddings embeddings{.width = feature_count(network)};
  const auto keep = [&](const Seen& seen) {
    for (const std::string& problem : seen.problems) {
      if (!problem.empty()) throw Error(problem);
    }
    const Rows& features = seen.inference.features;
    embeddings.values.insert(embeddings.values.end(), features.data(),
                             features.data() + features.size());
  };
  see_all(*classifier_, *engines_, inputs, keep, monitor);
  return embeddings;
}

Results Model::evaluate(const Data& data, const EvaluateOptions& options,
                        const Monitor& monitor) const {
  const ThreadLimit limit(options.threads);
  require_same_kind(classifier_->preprocessing, data);
  const RunFolder folder(options.output, data.name(), Verb::evaluate);
  Listing listing = list_data(data, options.data, monitor);
  const Part part = std::ranges::max(listing.samples, {}, &Sample::part).part;
  const Dataset dataset = load_dataset(take_as(Part::test, take_as(part, std::move(listing))),
                                       classifier_->preprocessing, monitor, classes());
  require_known_test_class(dataset);
  const Indices images = dataset.in(Part::test);
  Inspection inspection = audit(dataset);
  doubt_seen_images(*classifier_, dataset, part, inspection.findings);

  const BatchMaker batches =
      dataset.vectors.size() > 0 ? batches_of(dataset.vectors) : batches_of(dataset.images);
  Inference inference;
  engines_->lend(classifier_->network, classifier_->weights, [&](Engine& engine) {
    inference = infer_all(engine, batches, images,
                          [&](double done) { monitor.progress("Measuring", done); });
  });
  const Scored scored = score(images, std::move(inference), classifier_->decider);
  Results results =
      summarise(*classifier_, dataset, inspection, Source::test_set, scored, options.output);
  folder.write_report(results, monitor);
  return results;
}

}  // namespace cosen
