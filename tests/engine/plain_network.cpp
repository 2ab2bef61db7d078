#include "engine/plain_network.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cosen {
namespace {

/// Maps of the given size whose entries are `value(image, y, x, channel)`.
template <typename Value>
PlainMaps tabulate(int images, Shape shape, const Value& value) {
  PlainMaps maps{images, shape};
  for (int i = 0; double& entry : maps.values) {
    const int pixel = i / shape.channels;
    entry = value(pixel / shape.width / shape.height, pixel / shape.width % shape.height,
                  pixel % shape.width, i % shape.channels);
    ++i;
  }
  return maps;
}

/// Calls `visit(y, x)` for the pixels of a rectangle that lie inside `shape`.
template <typename Visit>
void for_rectangle(Shape shape, int top, int left, int bottom, int right, const Visit& visit) {
  for (int y = std::max(top, 0); y < std::min(bottom, shape.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(right, shape.width); ++x) visit(y, x);
  }
}

struct PlainLayer {
  const PlainWeights& weights;
  const std::string& name;
  const PlainMaps& in;
  const std::vector<PlainMaps>& earlier;
  Shape out;
  bool learning;

  const double* tensor(const char* part) const { return weights.at(name + '.' + part).data(); }

  /// The sum of `weight[output][c][y][x]` times the input, over a window of the given size.
  double weigh(const double* weight, int n, int output, int top, int left, int height,
               int width) const {
    double sum = 0;
    const int channels = in.shape.channels;
    for_rectangle(in.shape, top, left, top + height, left + width, [&](int y, int x) {
      const double* pixel = &in.values[in.index(n, y, x, 0)];
      for (int c = 0; c < channels; ++c) {
        sum += pixel[c] * weight[((output * channels + c) * height + y - top) * width + x - left];
      }
    });
    return sum;
  }

  PlainMaps operator()(const Convolution& c) const {
    return tabulate(in.images, out, [&, weight = tensor("weight")](int n, int y, int x, int k) {
      return (c.bias ? tensor("bias")[k] : 0) + weigh(weight, n, k, y * c.stride - c.kernel / 2,
                                                      x * c.stride - c.kernel / 2, c.kernel,
                                                      c.kernel);
    });
  }

  PlainMaps operator()(const Dense& /*dense*/) const {
    return tabulate(in.images, out, [&](int n, int, int, int k) {
      return tensor("bias")[k] +
             weigh(tensor("weight"), n, k, 0, 0, in.shape.height, in.shape.width);
    });
  }

  PlainMaps operator()(const BatchNorm& norm) const {
    std::vector<double> mean = weights.at(name + ".running_mean");
    std::vector<double> variance = weights.at(name + ".running_var");
    for (int c = 0; learning && c < out.channels; ++c) {
      const auto count = static_cast<double>(in.images * out.pixels());
      mean[c] = variance[c] = 0;
      for (std::size_t i = c; i < in.values.size(); i += out.channels)
        mean[c] += in.values[i] / count;
      for (std::size_t i = c; i < in.values.size(); i += out.channels) {
        variance[c] += std::pow(in.values[i] - mean[c], 2) / count;
      }
    }
    const double* scale = tensor("weight");
    const double* shift = tensor("bias");
    return tabulate(in.images, out, [&](int n, int y, int x, int c) {
      const std::size_t i = in.index(n, y, x, c);
      return (in.values[i] - mean[c]) / std::sqrt(variance[c] + 1e-5) * scale[c] + shift[c] +
             (norm.shortcut ? earlier[*norm.shortcut + 1].values[i] : 0);
    });
  }

  PlainMaps operator()(const MaxPool& pool) const {
    return tabulate(in.images, out, [&](int n, int y, int x, int c) {
      const int top = y * pool.stride - pool.padding;
      const int left = x * pool.stride - pool.padding;
      double largest = std::numeric_limits<double>::lowest();
      for_rectangle(in.shape, top, left, top + pool.kernel, left + pool.kernel, [&](int v, int u) {
        largest = std::max(largest, in.values[in.index(n, v, u, c)]);
      });
      return largest;
    });
  }

  PlainMaps operator()(const AveragePool& pool) const {
    const auto start = [&](int cell, int size) { return cell * size / pool.side; };
    const auto end = [&](int cell, int size) { return ((cell + 1) * size - 1) / pool.side + 1; };
    return tabulate(in.images, out, [&](int n, int y, int x, int c) {
      double sum = 0;
      int count = 0;
      for_rectangle(in.shape, start(y, in.shape.height), start(x, in.shape.width),
                    end(y, in.shape.height), end(x, in.shape.width), [&](int v, int u) {
                      sum += in.values[in.index(n, v, u, c)];
                      ++count;
                    });
      return sum / count;
    });
  }

  PlainMaps operator()(const Dropout& /*dropout*/) const { return in; }
};

}  // namespace

PlainMaps run_plainly(const Network& network, const PlainWeights& weights, const PlainMaps& input,
                      int first_learning) {
  const Shapes shapes(network);
  std::vector<PlainMaps> maps{input};
  for (int index = 0; index <= network.last(); ++index) {
    const Layer& layer = network.layers[index];
    PlainMaps output = std::visit(PlainLayer{weights, layer.name, maps[layer.input + 1], maps,
                                             shapes[index], index >= first_learning},
                                  layer.operation);
    for (double& value : output.values) value = layer.relu ? std::max(value, 0.0) : value;
    maps.push_back(std::move(output));
  }
  return maps.back();
}

}  // namespace cosen
