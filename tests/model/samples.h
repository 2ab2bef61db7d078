#pragma once

#include <numeric>

#include "engine/engine.h"
#include "model/classifier.h"

namespace cosen {

/// A small network with every type of layer.
inline Network sample_network(int classes) {
  return {"sample",
          {8, 6, 3},
          {0.25F, 0.5F, 0.1F},
          {0.2F, 0.3F, 0.4F},
          {{"stem", Convolution{4, 3, 2, true}, Network::source, true},
           {"conv", Convolution{4, 1}, 0},
           {"norm", BatchNorm{0}, 1, true},
           {"max", MaxPool{3, 1, 1}, 2},
           {"average", AveragePool{2}, 3},
           {"hidden", Dense{5}, 4, true},
           {"drop", Dropout{0.1F}, 5},
           {"fc", Dense{classes}, 6}}};
}

/// A classifier with no field at its default.
inline Classifier sample_classifier() {
  Classifier classifier;
  classifier.network = sample_network(2);
  classifier.weights = initial_weights(classifier.network, 1);
  classifier.class_names = {"=né, \"b\"", "007"};
  classifier.training_counts = {90, 3};
  classifier.preprocessing = {{16, 12, 1}, Region{1, 2, 30, 40}, IntensityWindow{-0.1, 4095}};
  classifier.method = "cosen";
  classifier.costs = Matrix{{1, 0.1}, {1.0 / 3, 1}};

  Decider& decider = classifier.decider;
  decider.goal.objective = Objective::cost;
  decider.goal.costs = Matrix{{0, 0.7}, {20, 0}};
  decider.goal.floors = {{1, 0.95}};
  decider.goal.confidence = 0.8;
  decider.goal.unsure = 0.2;
  decider.goal.counts = {100, 4};
  decider.goal.stated_shares = Vector{{0.75, 0.25}};
  decider.rule = Rule::fitted;
  decider.scale = 1.1;
  decider.bias = Vector{{0.1, -0.1}};
  decider.offsets = Vector{{0.3, 0.4}};
  decider.thresholds = Vector::Constant(1, -2.2);
  decider.unsure_below = 0.6;
  decider.held_out_outputs = Rows{{1, 2}, {3, 4}, {5, 6.1F}};
  decider.held_out_labels = {0, 1, 0};
  return classifier;
}

/// The same classes and goal, for vectors of three features.
inline Classifier sample_vector_classifier() {
  Classifier classifier = sample_classifier();
  classifier.network = {
      .name = "linear", .input = {1, 1, 3}, .layers = {{"fc", Dense{2}, Network::source}}};
  classifier.weights = initial_weights(classifier.network, 1);
  classifier.preprocessing = {.vector_length = 3};
  return classifier;
}

/// The network's view of one image or feature vector, whose values rise from 0.
inline Inference infer_a_ramp(const Classifier& classifier) {
  Engine engine(classifier.network, classifier.weights);
  std::vector<float> features(classifier.preprocessing.vector_length);
  std::ranges::iota(features, 0);
  if (!features.empty()) return engine.infer(FeatureBatch{features.data()});
  const Shape shape = classifier.preprocessing.shape;
  std::vector<std::uint8_t> pixels(shape.size());
  std::ranges::iota(pixels, std::uint8_t{0});
  return engine.infer(ImageBatch{shape, {pixels.data()}});
}

}  // namespace cosen
