#pragma once

#include "costs/decider.h"
#include "model/onnx_graph.h"

namespace cosen {

/// The fields of `Answer`, each as [batch], and the probabilities, as [batch, classes].
struct OnnxAnswers {
  OnnxGraph::Value label;
  OnnxGraph::Value probabilities;
  OnnxGraph::Value confidence;
  OnnxGraph::Value unsure;
};

/// Adds what `Decider::probabilities` and `Decider::decide` make of a network's outputs.
OnnxAnswers add_decider(OnnxGraph& graph, const Decider& decider, const OnnxGraph::Value& outputs);

}  // namespace cosen
