#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "cosen/options.h"
#include "engine/optimiser.h"
#include "nn/network.h"

namespace cosen {

/// How long and how fast a network learns.
struct Recipe {
  Optimiser optimiser;
  double learning_rate = 0;
  int batch_size = 0;
  int epochs = 0;
  /// Whether the clock may end the training sooner.
  bool timed = false;
  /// Whether the user chose the optimiser or its rates.
  bool stated = false;
};

/// What is being trained. Each has a recipe of its own.
enum class Start { scratch, pretrained, head };

/// The recipe for `images` training images, with whatever `options` states in place of its own.
/// `affordable_epochs` bounds the default length.
Recipe make_recipe(Start start, std::size_t images, double affordable_epochs,
                   const PlanOptions& options);

/// Lowers the rates of a recipe from scratch where SGD would overshoot at the usual ones: in a wide
/// last layer, without batch norm, and on small batches. Only the first holds for a stated rate.
void steady_rates(Recipe& recipe, const Network& network, const PlanOptions& options);

/// As `--optimiser` takes it.
std::string name_of(const Optimiser& optimiser);
Optimiser::Kind optimiser_named(const std::string& name);

/// The learning rate at a point of the schedule: a short rise, then half a cosine down to zero.
double learning_rate_at(const Recipe& recipe, double progress);

using Moment = std::chrono::steady_clock::time_point;

double seconds_since(Moment start);

/// Tells how far training has come, by its epochs or by the clock, whichever is further.
class Schedule {
 public:
  /// `seconds`, if given, must also cover inference on `images_to_score` images after training.
  Schedule(int epochs, std::optional<double> seconds, std::size_t images_to_score);

  /// From 0 to 1, after `epochs_done` epochs in which `images_trained` images were seen.
  double progress(double epochs_done, std::int64_t images_trained, double seconds_spent) const;

 private:
  int epochs_;
  std::optional<double> seconds_;
  std::size_t images_to_score_;
};

}  // namespace cosen
