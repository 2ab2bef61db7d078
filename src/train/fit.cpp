#include "train/fit.h"

#include <cmath>

#include "costs/floors.h"
#include "costs/metrics.h"
#include "data/split.h"
#include "nn/surgery.h"
#include "train/head.h"

namespace cosen {
namespace {

/// What training on one pool of images gives.
struct Learned {
  /// The head alone if `features` are what it takes, or else the whole network.
  Network network;
  Trained trained;
  /// For a head: the network below it, with its features if they are not the task's.
  std::optional<Weights> body;
  Rows own_features;
};

class Fitter {
 public:
  Fitter(const Task& task, const Attempt& attempt, std::size_t images_to_score)
      : task_(task), attempt_(attempt), images_to_score_(images_to_score) {}

  Learned learn(const Indices& pool, const Monitor& monitor) const {
    const auto traits = make_method(attempt_.method, task_.counts, task_.goal);
    const Roles roles =
        assign_roles(task_, pool, task_.goal, traits->needs_evidence(), attempt_.seed);
    warn_of_unsupported_floors(roles, monitor);
    if (task_.plan.start == Start::head) {
      return learn_head(task_.features, roles, task_.plan.recipe, monitor);
    }
    if (!traits->works_on_features()) {
      return {task_.plan.network, learn_network(roles, attempt_.method, images_to_score_, monitor)};
    }

    // The method needs features, so plain training makes some first.
    const Images& images = task_.data.images;
    Trained body = learn_network(roles, {.method = "ce"}, images.size(), monitor);
    Rows features = features_of(task_.plan.network, body.weights, images, monitor);
    const Recipe recipe = make_recipe(Start::head, roles.training.size(), HUGE_VAL, {});
    Learned learned = learn_head(features, roles, recipe, monitor);
    learned.trained.images_trained += body.images_trained;
    learned.body = std::move(body.weights);
    learned.own_features = std::move(features);
    return learned;
  }

  Scored score_on(const Indices& images, const Learned& learned, const Monitor& monitor) const {
    Engine engine(learned.network, learned.trained.weights);
    const Rows& features = learned.body ? learned.own_features : task_.features;
    const bool head = features.size() > 0;
    Inference inference =
        infer_all(engine, head ? batches_of(features) : batches_of(task_.data.images), images,
                  [&](double done) { monitor.progress("Measuring", done); });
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
    return make_method(options, counts_in(roles.training), task_.goal);
  }

  void warn_of_unsupported_floors(const Roles& roles, const Monitor& monitor) const {
    for (const std::string& message :
         unsupported_floors(task_.goal, counts_in(roles.held_out), task_.classes)) {
      monitor.warn(message);
    }
  }

  Trained learn_network(const Roles& roles, const MethodOptions& options,
                        std::size_t images_to_score, const Monitor& monitor) const {
    const Plan& plan = task_.plan;
    const Images& images = task_.data.images;
    const Weights start =
        plan.start == Start::scratch ? initial_weights(plan.network, attempt_.seed) : task_.weights;
    Student student{Engine(plan.network, start,
                           Learning{plan.recipe.optimiser, plan.first_layer, attempt_.seed,
                                    plan.start == Start::scratch}),
                    task_.data.labels, batches_of(images),
                    [&](auto samples, Random& random) {
                      return make_batch(images, samples, task_.augmentation, random);
                    },
                    roles};
    const Schedule schedule(plan.recipe.epochs, attempt_.seconds,
                            images_to_score + roles.held_out.size());
    return run_epochs({&student, 1}, *method_for(roles, options), plan.recipe, schedule,
                      attempt_.seed, monitor);
  }

  Learned learn_head(const Rows& features, const Roles& roles, const Recipe& recipe,
                     const Monitor& monitor) const {
    auto [network, trained] =
        train_head(task_.plan.network, features, task_.data.labels, roles,
                   *method_for(roles, attempt_.method), recipe, attempt_.seed, monitor);
    return {std::move(network), std::move(trained)};
  }

  const Task& task_;
  const Attempt& attempt_;
  std::size_t images_to_score_;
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
  const auto [source, pool, folds] = plan_measurement(task, attempt.seed);
  const Fitter fitter(task, attempt, folds.empty() ? 0 : folds.front().size());
  Learned learned = fitter.learn(pool, monitor);

  Fit result{.source = source};
  for (std::size_t index = 0; index < folds.size(); ++index) {
    const Indices& fold = folds[index];
    if (source != Source::cross_validation) {
      result.measured = fitter.score_on(fold, learned, monitor);
      continue;
    }
    const Monitor within_fold{.progress = [&](std::string_view, double done) {
      monitor.progress("Cross-validating", (index + done) / folds.size());
    }};
    append(result.measured,
           fitter.score_on(fold, fitter.learn(without(pool, fold), within_fold), {}));
  }

  result.training = {.method = attempt.method.method,
                     .network = task.plan.network.name,
                     .plan = describe(task),
                     .images_trained = learned.trained.images_trained,
                     .seconds = seconds_since(start),
                     .epochs = std::move(learned.trained.epochs),
                     .validation = validation_figures(learned.trained.decider, task.classes)};
  result.classifier = fitter.assemble(std::move(learned), pool);
  return result;
}

Metrics measure(const Dataset& data, const Scored& scored, const Goal& goal) {
  return measure(data.class_names, select(data.labels, scored.images), scored.probabilities,
                 scored.answers, goal);
}

}  // namespace cosen
