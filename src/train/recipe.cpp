#include "train/recipe.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/names.h"

namespace cosen {
namespace {

/// The share of the schedule in which the learning rate rises.
constexpr double warm_up = 0.15;

/// Inference takes about a third of a training step, and more where early layers are frozen.
constexpr double inference_share = 0.55;

/// However much time is allowed, more epochs than this gain nothing.
constexpr int most_timed_epochs = 400;

struct Rates {
  double learning_rate;
  double weight_decay;
};

struct Defaults {
  Optimiser::Kind optimiser;
  /// Muon takes these too, since it leaves some weights to SGD.
  Rates sgd;
  Rates adamw;
  float head_rate;
  int batch_size;
  /// The default length: enough epochs to see this many images, within the two bounds.
  double images;
  int fewest_epochs;
  int most_epochs;
};

/// In the order of `Start`.
constexpr std::array<Defaults, 3> defaults{{
    {Optimiser::Kind::sgd, {0.1, 1e-3}, {4e-3, 0.1}, 1, 64, 230'000, 4, 60},
    {Optimiser::Kind::adamw, {5e-3, 1e-4}, {3e-4, 0.05}, 10, 32, 100'000, 2, 20},
    {Optimiser::Kind::sgd, {0.1, 1e-3}, {3e-3, 0.1}, 1, 64, 100'000, 3, 40},
}};

const Defaults& defaults_for(Start start) { return defaults.at(std::to_underlying(start)); }

/// In the order of `Optimiser::Kind`.
const std::array<std::string, 3> optimiser_names{"sgd", "adamw", "muon"};

/// Muon's steps are dearer, and it learns as much from half as many, unless they are very few.
int default_batch_size(const Defaults& usual, Optimiser::Kind kind, std::size_t images) {
  constexpr std::size_t enough_images = 4000;
  return usual.batch_size * (kind == Optimiser::Kind::muon && images >= enough_images ? 2 : 1);
}

int default_epochs(const Defaults& usual, std::size_t images, double affordable) {
  const double wanted = std::min(usual.images / static_cast<double>(images), affordable);
  return static_cast<int>(std::clamp<double>(wanted, usual.fewest_epochs, usual.most_epochs));
}

}  // namespace

Recipe make_recipe(Start start, std::size_t images, double affordable_epochs,
                   const PlanOptions& options) {
  const Defaults& usual = defaults_for(start);
  const auto kind =
      options.optimiser.empty() ? usual.optimiser : optimiser_named(options.optimiser);
  const Rates rates = kind == Optimiser::Kind::adamw ? usual.adamw : usual.sgd;
  // A head takes seconds, and gains nothing from the time that is left over.
  const bool timed = options.time > 0 && start != Start::head;
  const int epochs = timed ? most_timed_epochs : default_epochs(usual, images, affordable_epochs);
  return {
      .optimiser = {kind, static_cast<float>(options.weight_decay.value_or(rates.weight_decay)),
                    usual.head_rate},
      .learning_rate = options.learning_rate > 0 ? options.learning_rate : rates.learning_rate,
      .batch_size =
          options.batch_size > 0 ? options.batch_size : default_batch_size(usual, kind, images),
      .epochs = options.epochs > 0 ? options.epochs : epochs,
      .timed = timed,
      .stated = !options.optimiser.empty() || options.learning_rate > 0 ||
                options.weight_decay.has_value(),
  };
}

void steady_rates(Recipe& recipe, const Network& network, const PlanOptions& options) {
  constexpr float usual_features = 128;
  constexpr double slowdown_without_batch_norm = 10;
  if (recipe.optimiser.kind == Optimiser::Kind::adamw) return;
  // The loss curves along the last layer's weights in proportion to the number of its inputs.
  const auto features = static_cast<float>(feature_count(network));
  recipe.optimiser.head_rate = std::min(usual_features / features, 1.0F);
  if (options.learning_rate > 0 || recipe.optimiser.kind == Optimiser::Kind::muon) return;

  const Defaults& usual = defaults_for(Start::scratch);
  const bool normalised = std::ranges::any_of(network.layers, [](const Layer& layer) {
    return std::holds_alternative<BatchNorm>(layer.operation);
  });
  // Dividing last gives the very number that a user would type for this rate.
  const double divisor =
      usual.batch_size / usual.sgd.learning_rate * (normalised ? 1 : slowdown_without_batch_norm);
  recipe.learning_rate = std::min(recipe.batch_size, usual.batch_size) / divisor;
}

Optimiser::Kind optimiser_named(const std::string& name) {
  return static_cast<Optimiser::Kind>(find_name(optimiser_names, name, "optimiser", "--optimiser"));
}

std::string name_of(const Optimiser& optimiser) {
  return optimiser_names.at(std::to_underlying(optimiser.kind));
}

double learning_rate_at(const Recipe& recipe, double progress) {
  if (progress < warm_up) return recipe.learning_rate * progress / warm_up;
  const double angle = std::numbers::pi * (progress - warm_up) / (1 - warm_up);
  return recipe.learning_rate * (1 + std::cos(angle)) / 2;
}

double seconds_since(Moment start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Schedule::Schedule(int epochs, std::optional<double> seconds, std::size_t images_to_score)
    : epochs_(epochs), seconds_(seconds), images_to_score_(images_to_score) {}

double Schedule::progress(double epochs_done, std::int64_t images_trained,
                          double seconds_spent) const {
  const double by_epochs = epochs_done / epochs_;
  if (!seconds_ || images_trained == 0) return by_epochs;
  // At the pace so far, the time allows for this many images in all.
  const double images = *seconds_ / seconds_spent * static_cast<double>(images_trained);
  const double for_scoring = inference_share * static_cast<double>(images_to_score_);
  const double for_training = std::max({images - for_scoring, images / 2, 1.0});
  return std::min(std::max(by_epochs, static_cast<double>(images_trained) / for_training), 1.0);
}

}  // namespace cosen
