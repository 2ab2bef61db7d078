#include "train/fit.h"

#include <fmt/format.h>

#include <cmath>

#include "costs/floors.h"
#include "costs/metrics.h"
#include "data/split.h"
#include "nn/surgery.h"
#include "train/features.h"
#include "train/head.h"

namespace cosen {
namespace {

/// The part of the time that heads may spend on their steps. With a thousand classes, fitting their
/// decision rules and working out the figures take the rest.
constexpr double share_for_heads = 0.7;

/// What training on one pool of images gives.
struct Learned {
  /// The head alone if `features` are what it takes, or else the whole network.
  Network network;
  Trained trained;
  /// For a head: the network below it, with its features if they are not the task's.
  std::optional<Weights> body;
  Rows own_features;
  std::optional<Recipe> head_recipe;
};

class Fitter {
 public:
  Fitter(const Task& task, const Attempt& attempt) : task_(task), attempt_(attempt) {}

  Learned learn(const Indices& pool, const Course& course, const Monitor& monitor) const {
    const auto traits = make_method(attempt_.method, task_.counts, task_.goal);
    const Roles roles =
        assign_roles(task_, pool, task_.goal, traits->needs_evidence(), attempt_.seed);
    warn_of_unsupported_floors(roles, monitor);
    if (task_.plan.start == Start::head) return learn_head(task_.features, roles, course, monitor);
    if (!traits->works_on_features()) {
      return {task_.plan.network, learn_network(roles, attempt_.method, course, monitor)};
    }

    // The method needs features, so plain training makes some first.
    const Images& images = task_.data.images;
    Course plain = course;
    plain.images_to_score = images.size();
    Trained body = learn_network(roles, {.method = "ce"}, plain, monitor);
    Rows features = features_of(task_.plan.network, body.weights, images,
                                course.checkpoint / "features", *attempt_.ranks, monitor);
    const Course head{.recipe = make_recipe(Start::head, roles.training.size(), HUGE_VAL, {}),
                      .seed = course.seed,
                      .checkpoint = course.checkpoint};
    Learned learned = learn_head(features, roles, head, monitor);
    learned.trained.images_trained += body.images_trained;
    learned.body = std::move(body.weights);
    learned.own_features = std::move(features);
    return learned;
  }

  Scored score_on(const Indices& images, const Learned& learned, const Monitor& monitor) const {
    Engine engine(learned.network, learned.trained.weights);
    const Rows& features = learned.body ? learned.own_features : task_.features;
    const bool head = features.size() > 0;
    const auto progress = [&](double done) { monitor.progress("Measuring", done); };
    Inference inference = head ? infer_all(engine, batches_of(features), images, progress)
                               : infer_together(*attempt_.ranks, engine,
                                                batches_of(task_.data.images), images, progress);
    // Each fold's head has a space of its own, whereas the network's features are common to all.
    if (head) inference.features = features(images, Eigen::indexing::all);
    return score(images, std::move(inference), learned.trained.decider);
  }

  Classifier assemble(Learned learned, const Indices& pool) const {
    Classifier classifier{std::move(learned.network),
                          std::move(learned.trained.weights),
                          task_.classes,
                          counts_in(without(pool, task_.data.in(Part::validation))),
                          task_.data.preprocessing,
                          attempt_.method.method,
                          std::move(learned.trained.costs),
                          std::move(learned.trained.decider)};
    if (learned.body || task_.plan.start == Start::head) {
      const Network& whole = task_.plan.network;
      classifier.network = join(body_of(whole, whole.last()), classifier.network);
      // The head's last layer has the name of the one that it replaces, and is kept.
      const Weights& body = learned.body ? *learned.body : task_.weights;
      classifier.weights.insert(body.begin(), body.end());
    }
    return classifier;
  }

 private:
  std::vector<int> counts_in(const Indices& images) const {
    return count_labels(select(task_.data.labels, images), task_.classes.size());
  }

  std::unique_ptr<Method> method_for(const Roles& roles, const MethodOptions& options) const {
    const Sampler sampler =
        task_.augmentation.distort ? Sampler::method_with_distortion : Sampler::method;
    return make_method(options, counts_in(roles.training), task_.goal, sampler);
  }

  void warn_of_unsupported_floors(const Roles& roles, const Monitor& monitor) const {
    for (const std::string& message :
         unsupported_floors(task_.goal, counts_in(roles.held_out), task_.classes)) {
      monitor.warn(message);
    }
  }

  Trained learn_network(const Roles& roles, const MethodOptions& options, Course course,
                        const Monitor& monitor) const {
    Ranks& ranks = *attempt_.ranks;
    course.ranks = &ranks;
    course.checkpoint = course.checkpoint / "network";
    const Plan& plan = task_.plan;
    const Images& images = task_.data.images;
    const bool fresh = plan.start == Start::scratch;
    Student student{
        Engine(plan.network, fresh ? initial_weights(plan.network, attempt_.seed) : task_.weights,
               Learning{plan.recipe.optimiser, plan.first_layer, attempt_.seed + ranks.rank(),
                        fresh, ranks.count() > 1 ? &ranks : nullptr}),
        task_.data.labels, batches_of(images),
        [&](auto samples, double progress, Random& random) {
          return make_batch(images, samples, plan_at(task_.augmentation, progress), random);
        },
        roles};
    return run_epochs({&student, 1}, *method_for(roles, options), course, monitor);
  }

  /// A head's steps are too short to gain from sharing, so each rank trains its own.
  Learned learn_head(const Rows& features, const Roles& roles, Course course,
                     const Monitor& monitor) const {
    course.checkpoint = course.checkpoint / "head";
    auto [network, trained, recipe] =
        train_head(task_.plan.network, features, task_.data.labels, roles,
                   *method_for(roles, attempt_.method), course, monitor);
    return {.network = std::move(network), .trained = std::move(trained), .head_recipe = recipe};
  }

  const Task& task_;
  const Attempt& attempt_;
};

/// The figures on the images that the costs and the rule were fitted to, if any were kept.
std::optional<Metrics> validation_figures(const Decider& decider,
                                          std::span<const std::string> classes) {
  if (decider.held_out_labels.empty()) return {};
  const Rows& outputs = decider.held_out_outputs;
  return measure(classes, decider.held_out_labels, decider.probabilities(outputs),
                 decider.decide(outputs), decider.goal);
}

}  // namespace

Fit fit(const Task& task, const Attempt& attempt, const Monitor& monitor) {
  const Moment start = std::chrono::steady_clock::now();
  const Measurement measurement = plan_measurement(task, attempt.seed);
  const auto& [source, pool, folds] = measurement;
  const Fitter fitter(task, attempt);
  const std::size_t fits = 1 + (source == Source::cross_validation ? folds.size() : 0);
  const double share = (task.plan.start == Start::head ? share_for_heads : 1) / fits;
  const auto learn = [&](const Indices& images, const Checkpoint& checkpoint,
                         const Monitor& heard) {
    Course course{
        .recipe = task.plan.recipe,
        .seed = attempt.seed,
        .images_to_score = measurement.folds.empty() ? 0 : measurement.folds.front().size(),
        .checkpoint = checkpoint};
    // Every fit gets the same time for each image, or the folds would measure a weaker model than
    // the final one.
    if (attempt.seconds)
      course.seconds = *attempt.seconds * share * images.size() / measurement.pool.size();
    return fitter.learn(images, course, heard);
  };
  Learned learned = learn(pool, attempt.checkpoint, monitor);

  Fit result{.source = source, .head_recipe = learned.head_recipe};
  for (std::size_t index = 0; index < folds.size(); ++index) {
    const Indices& fold = folds[index];
    if (source != Source::cross_validation) {
      result.measured = fitter.score_on(fold, learned, monitor);
      continue;
    }
    const Monitor within_fold{.progress = [&](std::string_view, double done) {
      monitor.progress("Cross-validating", (index + done) / measurement.folds.size());
    }};
    const Checkpoint part = attempt.checkpoint / fmt::format("fold-{}", index + 1);
    append(result.measured,
           fitter.score_on(fold, learn(without(pool, fold), part, within_fold), {}));
  }

  std::vector<Epoch> epochs = std::move(learned.trained.epochs);
  const std::int64_t images_trained = learned.trained.images_trained;
  result.classifier = fitter.assemble(std::move(learned), pool);
  result.training =
      training_of(task, result.classifier, std::move(epochs), images_trained, seconds_since(start));
  return result;
}

Training training_of(const Task& task, const Classifier& classifier, std::vector<Epoch> epochs,
                     std::int64_t images_trained, double seconds) {
  return {.method = classifier.method,
          .network = task.plan.network.name,
          .plan = describe(task),
          .images_trained = images_trained,
          .seconds = seconds,
          .epochs = std::move(epochs),
          .validation = validation_figures(classifier.decider, task.classes)};
}

Metrics measure(const Dataset& data, const Scored& scored, const Goal& goal) {
  return measure(data.class_names, select(data.labels, scored.images), scored.probabilities,
                 scored.answers, goal);
}

}  // namespace cosen
