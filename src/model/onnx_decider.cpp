#include "model/onnx_decider.h"

#include <limits>
#include <numeric>

#include "costs/shares.h"

namespace cosen {
namespace {

using Value = OnnxGraph::Value;

/// Added to a score, it takes that class out of the running, and leaves the sum finite.
constexpr float excluded = -1e30F;

/// Follows costs/decider.cpp and costs/floors.cpp step by step. Values have a row for each image,
/// and a column for each class, a column for each floor, or a single one.
class DeciderWriter {
 public:
  DeciderWriter(OnnxGraph& graph, const Decider& decider, Value outputs)
      : graph_(graph), decider_(decider), goal_(decider.goal), outputs_(std::move(outputs)) {}

  Value probabilities() const {
    const Value logits = decider_.rule == Rule::argmax
                             ? outputs_
                             : calibrated(decider_.bias + finite_log(goal_.shares()));
    const Value below_top = graph_.node("Sub", {logits, largest(logits)});
    return graph_.node("Softmax", {at_least(below_top, least_log_probability)});
  }

  Value scores(const Value& probabilities) const {
    if (decider_.rule == Rule::argmax) return outputs_;
    if (goal_.objective != Objective::cost) return calibrated(decider_.bias + decider_.offsets);
    const Value expected =
        graph_.node("MatMul", {probabilities, graph_.table(regret(goal_.costs).cast<float>())});
    const Value positive = at_least(expected, std::numeric_limits<float>::min());
    return graph_.node("Neg", {graph_.node("Log", {positive})});
  }

  /// The class of the floor whose threshold is passed by the most, or else the best score's.
  Value label(const Value& scores) const {
    Value best = position_of_largest(scores);
    if (goal_.floors.empty()) return best;
    std::vector<std::int64_t> labels;
    labels.reserve(goal_.floors.size());
    for (const Floor& floor : goal_.floors) labels.push_back(floor.label);
    const Value margins = graph_.node("Sub", {log_odds(labels), row(decider_.thresholds)});
    const Value claimant =
        graph_.node("Gather", {graph_.integers(labels), position_of_largest(margins)});
    const Value unclaimed = graph_.node("Less", {largest(margins), graph_.scalar(0)});
    return graph_.node("Where", {unclaimed, best, claimant});
  }

  Value unsure(const Value& scores, const Value& label) const {
    std::vector<std::int64_t> classes(goal_.classes());
    std::ranges::iota(classes, 0);
    const Value chosen = graph_.node("Equal", {label, graph_.integers(classes)});
    const Value others = graph_.node("Where", {chosen, graph_.scalar(excluded), scores});
    const Value lead = graph_.node("Sub", {entry(scores, label), largest(others)});
    return graph_.node("Less", {lead, graph_.scalar(static_cast<float>(decider_.unsure_below))});
  }

  /// Each row's entry in the column that `label` gives for it.
  Value entry(const Value& rows, const Value& label) const {
    return graph_.node("GatherElements", {rows, label}, {{"axis", 1}});
  }

 private:
  Value calibrated(const Vector& bias) const {
    const Value scale = graph_.scalar(static_cast<float>(decider_.scale));
    return graph_.node("Add", {graph_.node("Mul", {outputs_, scale}), row(bias)});
  }

  /// Of each of `labels` against all other classes, by the raw outputs.
  Value log_odds(const std::vector<std::int64_t>& labels) const {
    Rows exclusions = Rows::Zero(std::ssize(labels), goal_.classes());
    for (Eigen::Index f = 0; f < exclusions.rows(); ++f) exclusions(f, labels[f]) = excluded;
    const Value for_each_floor = graph_.node("Unsqueeze", {outputs_, graph_.integers({1})});
    const Value others = graph_.node(
        "ReduceLogSumExp", {graph_.node("Add", {for_each_floor, graph_.table(exclusions)})},
        {{"axes", Dimensions{2}}, {"keepdims", 0}});
    const Value own = graph_.node("Gather", {outputs_, graph_.integers(labels)}, {{"axis", 1}});
    return graph_.node("Sub", {own, others});
  }

  Value largest(const Value& rows) const {
    return graph_.node("ReduceMax", {rows}, {{"axes", Dimensions{1}}});
  }
  Value position_of_largest(const Value& rows) const {
    return graph_.node("ArgMax", {rows}, {{"axis", 1}});
  }
  Value at_least(const Value& rows, float least) const {
    return graph_.node("Max", {rows, graph_.scalar(least)});
  }

  Value row(const Vector& values) const { return graph_.table(values.transpose().cast<float>()); }

  OnnxGraph& graph_;
  const Decider& decider_;
  const Goal& goal_;
  Value outputs_;
};

}  // namespace

OnnxAnswers add_decider(OnnxGraph& graph, const Decider& decider, const Value& outputs) {
  const DeciderWriter writer(graph, decider, outputs);
  graph.section("calibration");
  const Value probabilities = writer.probabilities();
  graph.section("decision");
  const Value scores = writer.scores(probabilities);
  const Value label = writer.label(scores);
  const auto flat = [&](const Value& column) {
    return graph.node("Squeeze", {column, graph.integers({1})});
  };
  return {.label = flat(label),
          .probabilities = probabilities,
          .confidence = flat(writer.entry(probabilities, label)),
          .unsure = flat(writer.unsure(scores, label))};
}

}  // namespace cosen
