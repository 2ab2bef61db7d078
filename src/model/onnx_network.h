#pragma once

#include "model/onnx_graph.h"
#include "nn/network.h"
#include "nn/weights.h"

namespace cosen {

/// Adds what the engine does when it infers: from bytes of `shape`, as [batch, height, width,
/// channels], to the network's outputs, as [batch, classes].
OnnxGraph::Value add_network(OnnxGraph& graph, const Network& network, const Weights& weights,
                             const OnnxGraph::Value& images, Shape shape);

}  // namespace cosen
