#pragma once

#include "data/preprocessing.h"
#include "model/onnx_graph.h"
#include "nn/network.h"
#include "nn/weights.h"

namespace cosen {

/// Adds the graph's input and what the engine does with it when it infers: from bytes, as [batch,
/// height, width, channels], or from feature vectors, to the network's outputs, as [batch,
/// classes].
OnnxGraph::Value add_network(OnnxGraph& graph, const Network& network, const Weights& weights,
                             const Preprocessing& preprocessing);

}  // namespace cosen
