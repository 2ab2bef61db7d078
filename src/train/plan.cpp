#include "train/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/fail.h"
#include "core/limits.h"
#include "core/names.h"
#include "core/parallel.h"
#include "core/words.h"
#include "engine/engine.h"
#include "nn/catalogue.h"
#include "nn/surgery.h"

namespace cosen {
namespace {

/// Work is counted in the multiplications of direct convolution, over all passes. One core does
/// about this many a second, and the default budget is some six minutes of two cores.
constexpr double work_per_core_second = 9e10;
constexpr double default_work = 7e13;

/// Pictures up to this side are trained on from scratch, and larger ones shrunk to it for that.
constexpr int small_side = 64;
constexpr int largest_side = limits::network_side;

/// The sides tried for ImageNet's networks, best first.
constexpr std::array pretrained_sides{224, 192, 160, 128, 96, 64};

/// With fewer images in the mean class, a head on frozen features does as well as fine-tuning, and
/// can be cross-validated.
constexpr std::size_t images_to_fine_tune = 150;

/// Resolution gives way until fine-tuning can run this long.
constexpr double epochs_wanted = 10;
constexpr double fewest_epochs = 2;

/// In a shorter run from scratch, mixing and distorting cost more accuracy than they gain.
constexpr double epochs_to_memorise = 20;
/// With time for this many of its epochs, `wide` does better than `compact`.
constexpr double epochs_to_widen = 40;

/// The part of the budget that a frozen network's features may take. The heads need the rest.
constexpr double feature_share = 0.6;

/// What a weight of the last layer costs, for each sample, over the 36 heads of nested
/// cross-validation. Moving the features about costs as much as this many more classes.
constexpr double head_work = 36 * 4;
constexpr double head_overhead = 60;

void check_ranges(const PlanOptions& options) {
  const auto check = [](std::string_view option, double value, double most) {
    if (std::isnan(value) || value < 0 || value > most) {
      fail("{} is {}. It must be positive, and at most {}.", option, value, most);
    }
  };
  check("--image-size", options.image_size, largest_side);
  check("--epochs", options.epochs, 100'000);
  check("--time", options.time, 1e8);
  check("--batch-size", options.batch_size, 65'536);
  check("--learning-rate", options.learning_rate, 100);
  check("--weight-decay", options.weight_decay.value_or(0), 100);
}

/// What comes before the first dot of a layer's name: "layer2" for "layer2.0.conv1".
std::string stage_of(const Layer& layer) { return layer.name.substr(0, layer.name.find('.')); }

int first_layer_after(const Network& network, const std::string& stage) {
  std::vector<std::string> choices{"none", "all"};
  int after = 0;
  for (int index = 0; index < network.last(); ++index) {
    const std::string own = stage_of(network.layers[index]);
    if (own != choices.back()) choices.push_back(own);
    if (own == stage || stage == "all") after = index + 1;
  }
  find_name(choices, stage, "stage", "--freeze");
  return after;
}

/// Batch norm makes nothing but its own shift of a single value, so no gradient would pass it.
void refuse_lone_values(const Plan& plan) {
  if (plan.recipe.batch_size > 1 || plan.start == Start::head) return;
  const Shapes shapes(plan.network);
  for (int index = plan.first_layer; index <= plan.network.last(); ++index) {
    const Layer& layer = plan.network.layers[index];
    if (std::holds_alternative<BatchNorm>(layer.operation) && shapes[index].pixels() == 1) {
      fail("--batch-size 1 leaves layer {} a single value to normalise. Use 2 or more.",
           layer.name);
    }
  }
}

void refuse_idle_muon(const Plan& plan) {
  if (plan.recipe.optimiser.kind != Optimiser::Kind::muon) return;
  const std::span learning = std::span(plan.network.layers).subspan(plan.first_layer);
  if (plan.start != Start::head && std::ranges::any_of(learning, muon_serves)) return;
  fail("--optimiser muon is for convolutions with batch norm, and none learns in {}. Use sgd.",
       plan.start == Start::head ? "a head" : plan.network.name);
}

class Planner {
 public:
  Planner(const Workload& workload, const PlanOptions& options,
          const std::optional<StartingPoint>& given)
      : workload_(workload),
        options_(options),
        given_(given),
        model_(given ? given->network.name : options.model),
        budget_(options.time > 0 ? options.time * work_per_core_second * thread_count()
                                 : default_work) {}

  Plan choose() const {
    if (!pretrained()) return from_scratch();
    if (!options_.freeze.empty()) return options_.freeze == "all" ? frozen() : fine_tuned();
    if (workload_.training_images < images_to_fine_tune * workload_.classes) return frozen();
    const Plan tuned = fine_tuned();
    const bool fits = options_.epochs > 0 || affordable_epochs(tuned) >= fewest_epochs;
    return fits ? tuned : frozen();
  }

  double affordable_epochs(const Plan& plan) const {
    if (plan.start == Start::head) {
      const double per_sample =
          head_work * feature_count(plan.network) * (workload_.classes + head_overhead);
      return (1 - feature_share) * budget_ / (per_sample * workload_.training_images);
    }
    const double forward = multiplications(plan.network);
    const double frozen_part =
        plan.first_layer > 0 ? multiplications(body_of(plan.network, plan.first_layer)) : 0;
    return budget_ / ((3 * forward - 2 * frozen_part) * workload_.training_images);
  }

  double expected_epochs(const Plan& plan) const {
    return std::min<double>(plan.recipe.epochs,
                            plan.recipe.timed ? affordable_epochs(plan) : HUGE_VAL);
  }

 private:
  double picture_side() const {
    return std::sqrt(1.0 * workload_.pictures.width * workload_.pictures.height);
  }

  bool pretrained() const {
    if (!options_.weights.empty()) return options_.weights != "none";
    if (!model_.empty()) return !pretrained_repository(model_).empty();
    return picture_side() > small_side;
  }

  /// The pictures' own proportions, with about the area of a square of `side`.
  Shape shape_for(double side, int multiple) const {
    const Survey& pictures = workload_.pictures;
    const int channels = pictures.grey ? 1 : 3;
    if (options_.image_size > 0) return {options_.image_size, options_.image_size, channels};
    const auto scaled = [&](int length) {
      const auto steps = static_cast<int>(std::lround(length * side / picture_side() / multiple));
      return std::clamp(steps * multiple, multiple, largest_side);
    };
    return {scaled(pictures.height), scaled(pictures.width), channels};
  }

  Plan plan_for(std::string_view default_model, Shape shape, Start start) const {
    const Survey& pictures = workload_.pictures;
    const Shape native{pictures.height, pictures.width, shape.channels};
    const bool enlarged = native.height < shape.height && native.width < shape.width;
    Plan plan{.decoded = enlarged ? native : shape, .start = start};
    if (!given_ || !given_->preprocessing) {
      plan.network =
          make_network(model_.empty() ? default_model : model_, shape, workload_.classes);
      return plan;
    }
    // An earlier run's network goes on seeing what it has learned to see.
    plan.network = given_->network;
    plan.network.layers.back().operation = Dense{workload_.classes};
    if (options_.image_size > 0) {
      plan.network.input.height = plan.network.input.width = options_.image_size;
    }
    plan.decoded = plan.network.input;
    return plan;
  }

  Plan from_scratch() const {
    if (!options_.freeze.empty() && options_.freeze != "none") {
      fail(
          "--freeze {} would keep random weights. Start a pretrained --model from its --weights, "
          "or from an earlier run.",
          options_.freeze);
    }
    const bool for_photos = !model_.empty() && !pretrained_repository(model_).empty();
    const double side = std::min<double>(picture_side(), for_photos ? 2 * small_side : small_side);
    const auto with = [&](std::string_view model) {
      return plan_for(model, shape_for(side, 1), Start::scratch);
    };
    const bool time_to_spare = options_.time > 0 && options_.epochs == 0 &&
                               affordable_epochs(with("wide")) > epochs_to_widen;
    return with(time_to_spare ? "wide" : "compact");
  }

  /// The plan at the largest side that `fits`, or else at the smallest.
  template <typename Make, typename Fits>
  Plan largest(const Make& make, const Fits& fits) const {
    constexpr int multiple = 16;
    // Enlarging a picture brings it to the scale that the network knows, up to a point.
    constexpr double most_enlargement = 4;
    Plan plan;
    for (const int side : pretrained_sides) {
      plan = make(shape_for(side, multiple));
      if (side <= most_enlargement * picture_side() && fits(plan)) break;
    }
    return plan;
  }

  Plan fine_tuned() const {
    const auto make = [&](Shape shape) {
      Plan plan = plan_for("resnet18", shape, Start::pretrained);
      // A ResNet's first stage knows edges and textures that suit any picture, and is costly.
      const bool resnet = plan.network.name.starts_with("resnet") &&
                          !pretrained_repository(plan.network.name).empty();
      const std::string usual = resnet ? "layer1" : "none";
      plan.first_layer =
          first_layer_after(plan.network, options_.freeze.empty() ? usual : options_.freeze);
      return plan;
    };
    return largest(make,
                   [&](const Plan& plan) { return affordable_epochs(plan) >= epochs_wanted; });
  }

  Plan frozen() const {
    const auto fits = [&](const Plan& plan) {
      return multiplications(plan.network) * workload_.all_images <= feature_share * budget_;
    };
    const auto best_with = [&](std::string_view model) {
      return largest([&](Shape shape) { return plan_for(model, shape, Start::head); }, fits);
    };
    const Plan deep = best_with("resnet50");
    const Plan light = best_with("resnet18");
    const bool as_sharp = 2 * deep.network.input.pixels() >= light.network.input.pixels();
    return fits(deep) && as_sharp ? deep : light;
  }

  const Workload& workload_;
  const PlanOptions& options_;
  const std::optional<StartingPoint>& given_;
  std::string model_;
  double budget_;
};

}  // namespace

bool names_a_file(const std::string& weights) {
  return !weights.empty() && weights != "imagenet" && weights != "none";
}

bool muon_pays(const Plan& plan, int batch_size) {
  constexpr int smallest_batch = 32;
  // The small networks are those that lack ImageNet weights.
  return plan.start == Start::scratch && pretrained_repository(plan.network.name).empty() &&
         (batch_size == 0 || batch_size >= smallest_batch);
}

Plan make_plan(const Workload& workload, const PlanOptions& options,
               const std::optional<StartingPoint>& given) {
  check_ranges(options);
  if (given && !options.model.empty() && options.model != given->network.name) {
    fail("{} holds weights for {}, not for --model {}.", options.weights, given->network.name,
         options.model);
  }
  const Planner planner(workload, options, given);
  Plan plan = planner.choose();
  PlanOptions chosen = options;
  if (chosen.optimiser.empty() && muon_pays(plan, options.batch_size)) chosen.optimiser = "muon";
  plan.recipe =
      make_recipe(plan.start, workload.training_images, planner.affordable_epochs(plan), chosen);
  if (plan.start == Start::scratch) steady_rates(plan.recipe, plan.network, options);
  plan.is_long = plan.start == Start::scratch && planner.expected_epochs(plan) > epochs_to_memorise;
  refuse_lone_values(plan);
  refuse_idle_muon(plan);
  return plan;
}

Plan make_vector_plan(const Workload& workload, int length, const PlanOptions& options) {
  check_ranges(options);
  Plan plan{.network = {.name = "linear",
                        .input = {1, 1, length},
                        .layers = {{"fc", Dense{workload.classes}, Network::source}}},
            .start = Start::head};
  const double affordable = Planner(workload, options, {}).affordable_epochs(plan);
  plan.recipe = make_recipe(plan.start, workload.training_images, affordable, options);
  refuse_idle_muon(plan);
  return plan;
}

std::string describe(const Plan& plan) {
  if (plan.decoded == Shape{}) {
    return fmt::format("a head on {}, trained for {}",
                       counted(plan.network.input.channels, "feature"),
                       counted(plan.recipe.epochs, "epoch"));
  }
  const Network& network = plan.network;
  std::string how = "trained from scratch";
  if (plan.start == Start::head) how = "frozen, with a new head trained on its features";
  if (plan.start == Start::pretrained) {
    how = plan.first_layer == 0
              ? "fine-tuned whole"
              : fmt::format("fine-tuned from {} on", stage_of(network.layers[plan.first_layer]));
  }
  return fmt::format("{} at {} x {} pixels, {} for {}{}", network.name, network.input.width,
                     network.input.height, how,
                     plan.recipe.timed ? "the time allowed, at most " : "",
                     counted(plan.recipe.epochs, "epoch"));
}

}  // namespace cosen
