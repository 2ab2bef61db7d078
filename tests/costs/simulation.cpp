#include "costs/simulation.h"

#include <algorithm>

#include "costs/shares.h"

namespace cosen {

std::vector<std::string> class_names(std::size_t classes) {
  std::vector<std::string> names(classes);
  for (std::size_t i = 0; i < classes; ++i) names[i] = "c" + std::to_string(i);
  return names;
}

Goal goal_for(const std::vector<int>& counts, const GoalOptions& options) {
  return make_goal(options, class_names(counts.size()), counts);
}

Evidence draw_classes(const std::vector<int>& counts, const std::vector<double>& distances,
                      std::uint64_t seed) {
  Evidence drawn;
  const auto classes = static_cast<ClassId>(counts.size());
  for (ClassId label = 0; label < classes; ++label) {
    drawn.labels.insert(drawn.labels.end(), counts[label], label);
  }
  drawn.features.resize(std::ssize(drawn.labels), classes);
  drawn.outputs.resizeLike(drawn.features);
  Random random = random_stream(seed, "classes");
  std::normal_distribution<double> noise;
  float* feature = drawn.features.data();
  float* output = drawn.outputs.data();
  for (const ClassId label : drawn.labels) {
    for (ClassId axis = 0; axis < classes; ++axis) {
      const double x = noise(random) + (axis == label ? distances[axis] : 0);
      *feature++ = static_cast<float>(x);
      *output++ = static_cast<float>(distances[axis] * (x - distances[axis] / 2));
    }
  }
  return drawn;
}

Metrics train_linear(const MethodOptions& options, const Goal& goal, const Evidence& training,
                     Evidence held_out, const Evidence& test) {
  constexpr int epochs = 8;
  constexpr std::size_t batch_size = 32;
  const auto method = make_method(options, goal.counts, goal);
  Rows weight = Rows::Zero(training.features.cols(), goal.classes());
  Vector bias = Vector::Zero(goal.classes());
  const auto outputs = [&](const Rows& features) {
    return affine(features.lazyProduct(weight), 1, bias);
  };

  Random random = random_stream(0, "shuffle");
  for (int epoch = 0; epoch < epochs; ++epoch) {
    const double progress = static_cast<double>(epoch) / epochs;
    method->update_costs(epoch == 0 ? Evidence() : held_out, progress);
    const auto rate = static_cast<float>(0.5 * (1 - progress));
    const Indices order = method->draw_epoch(training.labels, random);
    for (std::size_t first = 0; first < order.size(); first += batch_size) {
      const Indices batch(order.begin() + first,
                          order.begin() + std::min(first + batch_size, order.size()));
      const Rows features = training.features(batch, Eigen::indexing::all);
      Rows gradient;
      method->loss(outputs(features), select(training.labels, batch), gradient);
      weight -= rate * features.transpose().lazyProduct(gradient);
      bias -= (rate * gradient.colwise().sum()).transpose().cast<double>();
    }
    held_out.outputs = outputs(held_out.features);
  }
  const Decider decider = method->conclude(method->needs_evidence() ? held_out : Evidence());
  return measure_decider(decider, {.outputs = outputs(test.features), .labels = test.labels});
}

Metrics measure_decider(const Decider& decider, const Evidence& test) {
  return measure(class_names(decider.goal.classes()), test.labels,
                 decider.probabilities(test.outputs), decider.decide(test.outputs), decider.goal);
}

}  // namespace cosen
