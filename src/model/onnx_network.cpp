#include "model/onnx_network.h"

#include <array>

namespace cosen {
namespace {

using Value = OnnxGraph::Value;

/// Bilinear, between pixel centres, with the edge pixels repeated beyond the border.
Value resize(OnnxGraph& graph, const Value& maps, Shape to) {
  const Value batch_and_channels =
      graph.node("Gather", {graph.node("Shape", {maps}), graph.integers({0, 1})});
  const Value sizes = graph.node(
      "Concat", {batch_and_channels, graph.integers({to.height, to.width})}, {{"axis", 0}});
  const Value omitted;
  return graph.node("Resize", {maps, omitted, omitted, sizes},
                    {{"mode", "linear"}, {"coordinate_transformation_mode", "half_pixel"}});
}

/// Broadcasting repeats a grey image in each of the network's channels.
Value normalise(OnnxGraph& graph, const Value& maps, const Network& network) {
  std::array<float, 3> scale{};
  std::array<float, 3> shift{};
  for (std::size_t c = 0; c < scale.size(); ++c) {
    scale[c] = 1.0F / 255 / network.deviation[c];
    shift[c] = -network.mean[c] / network.deviation[c];
  }
  const auto per_channel = [&](std::span<const float> values) {
    return graph.floats(values.first(network.input.channels), {network.input.channels, 1, 1});
  };
  return graph.node("Add", {graph.node("Mul", {maps, per_channel(scale)}), per_channel(shift)});
}

/// The network's input, as [batch, channels, height, width].
Value add_source(OnnxGraph& graph, const Network& network, const Preprocessing& preprocessing) {
  graph.section("input");
  if (const int length = preprocessing.vector_length; length > 0) {
    const Value vectors = graph.input({"features", OnnxGraph::Type::float32, {length}});
    return graph.node("Reshape", {vectors, graph.integers({-1, length, 1, 1})});
  }
  const Shape shape = preprocessing.shape;
  const Value images =
      graph.input({"images", OnnxGraph::Type::uint8, {shape.height, shape.width, shape.channels}});
  const Value levels =
      graph.node("Cast", {images}, {{"to", static_cast<int>(OnnxGraph::Type::float32)}});
  Value maps = graph.node("Transpose", {levels}, {{"perm", Dimensions{0, 3, 1, 2}}});
  if (shape.height != network.input.height || shape.width != network.input.width) {
    maps = resize(graph, maps, network.input);
  }
  return normalise(graph, maps, network);
}

/// Entry (cell, position) is the share that a position of an axis has in an adaptive pool's cell.
Rows pooling_shares(Eigen::Index cells, Eigen::Index positions) {
  Rows shares = Rows::Zero(cells, positions);
  for (Eigen::Index cell = 0; cell < cells; ++cell) {
    const Eigen::Index first = cell * positions / cells;
    const Eigen::Index count = ((cell + 1) * positions + cells - 1) / cells - first;
    shares.row(cell).segment(first, count).setConstant(1.0F / count);
  }
  return shares;
}

/// Adds one layer's operation, without its ReLU.
struct LayerWriter {
  OnnxGraph& graph;
  const Weights& weights;
  const std::string& name;
  /// The network's input, then each earlier layer's output.
  const std::vector<Value>& earlier;
  Value input;
  Shape shape;

  Value tensor(const char* part) const {
    const Tensor& stored = weights.at(name + '.' + part);
    return graph.floats(stored.values, stored.dimensions);
  }

  Value slide(const char* operation, const std::vector<Value>& inputs, int kernel, int stride,
              int padding) const {
    return graph.node(operation, inputs,
                      {{"kernel_shape", Dimensions(2, kernel)},
                       {"strides", Dimensions(2, stride)},
                       {"pads", Dimensions(4, padding)}});
  }

  Value operator()(const Convolution& convolution) const {
    std::vector inputs{input, tensor("weight")};
    if (convolution.bias) inputs.push_back(tensor("bias"));
    return slide("Conv", inputs, convolution.kernel, convolution.stride, convolution.kernel / 2);
  }

  Value operator()(const BatchNorm& norm) const {
    Value normalised = graph.node(
        "BatchNormalization",
        {input, tensor("weight"), tensor("bias"), tensor("running_mean"), tensor("running_var")},
        {{"epsilon", BatchNorm::epsilon}});
    if (!norm.shortcut) return normalised;
    return graph.node("Add", {normalised, earlier[*norm.shortcut + 1]});
  }

  Value operator()(const MaxPool& pool) const {
    return slide("MaxPool", {input}, pool.kernel, pool.stride, pool.padding);
  }

  /// ONNX has no adaptive pooling, but it is a product with one matrix for each axis.
  Value operator()(const AveragePool& pool) const {
    if (shape.height == pool.side && shape.width == pool.side) return input;
    if (pool.side == 1) return graph.node("GlobalAveragePool", {input});
    const Value down = graph.table(pooling_shares(pool.side, shape.height));
    const Value across = graph.table(pooling_shares(pool.side, shape.width).transpose());
    return graph.node("MatMul", {graph.node("MatMul", {down, input}), across});
  }

  /// Its output is a map of one pixel, since a layer of any kind may follow.
  Value operator()(const Dense& dense) const {
    const Value rows =
        graph.node("Gemm", {graph.node("Flatten", {input}), tensor("weight"), tensor("bias")},
                   {{"transB", 1}});
    return graph.node("Reshape", {rows, graph.integers({-1, dense.outputs, 1, 1})});
  }

  Value operator()(const Dropout& /*dropout*/) const { return input; }
};

}  // namespace

Value add_network(OnnxGraph& graph, const Network& network, const Weights& weights,
                  const Preprocessing& preprocessing) {
  const Shapes shapes(network);
  std::vector values{add_source(graph, network, preprocessing)};
  for (const Layer& layer : network.layers) {
    graph.section(layer.name);
    const Value output = std::visit(LayerWriter{graph, weights, layer.name, values,
                                                values[layer.input + 1], shapes[layer.input]},
                                    layer.operation);
    values.push_back(layer.relu ? graph.node("Relu", {output}) : output);
  }
  return graph.node("Flatten", {values.back()});
}

}  // namespace cosen
