#include "model/onnx.h"

#include <nlohmann/json.hpp>

#include "model/onnx_decider.h"
#include "model/onnx_network.h"

namespace cosen {
namespace {

using nlohmann::json;

/// What a program needs to prepare pictures for the graph, and to read its answers.
json metadata(const Classifier& classifier) {
  const Goal& goal = classifier.decider.goal;
  const Vector shares = goal.shares();
  json facts = {{"class_names", classifier.class_names},
                {"class_shares", std::vector<double>(shares.begin(), shares.end())},
                {"goal", describe(goal, classifier.class_names)}};
  const auto& [shape, crop, window, vector_length] = classifier.preprocessing;
  if (vector_length > 0) return facts;
  facts.update({{"crop", crop ? json{crop->left, crop->top, crop->width, crop->height} : json()},
                {"resize",
                 {{"width", shape.width},
                  {"height", shape.height},
                  {"fit", "stretch"},
                  {"filter", "antialiased bilinear"}}},
                {"window", window ? json{window->low, window->high} : json()},
                {"colour", shape.channels == 1 ? "grey" : "rgb"}});
  return facts;
}

}  // namespace

std::string to_onnx(const Classifier& classifier) {
  using enum OnnxGraph::Type;
  OnnxGraph graph(classifier.network.name);

  const auto outputs =
      add_network(graph, classifier.network, classifier.weights, classifier.preprocessing);
  const OnnxAnswers answers = add_decider(graph, classifier.decider, outputs);
  graph.output({"label", int64}, answers.label);
  graph.output({"probabilities", float32, {std::ssize(classifier.class_names)}},
               answers.probabilities);
  graph.output({"confidence", float32}, answers.confidence);
  graph.output({"unsure", boolean}, answers.unsure);

  const json facts = metadata(classifier);
  for (const auto& [key, value] : facts.items()) graph.annotate(key, value.dump());
  return graph.serialise();
}

}  // namespace cosen
