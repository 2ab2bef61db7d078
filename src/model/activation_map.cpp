#include "model/activation_map.h"

#include "nn/surgery.h"

namespace cosen {

ActivationMaps::ActivationMaps(const Classifier& classifier) {
  const Network& network = classifier.network;
  for (int layer = network.last() - 1; layer > 0; --layer) {
    const Layer& next = network.layers[layer + 1];
    const auto* norm = std::get_if<BatchNorm>(&next.operation);
    if (next.input != layer || (norm && norm->shortcut)) return;
    if (network.layers[layer].operation != Operation(AveragePool{})) continue;
    if (network.layers[layer].input != layer - 1) return;
    map_ = Shapes(network)[layer - 1];
    body_.emplace(body_of(network, layer), classifier.weights);
    head_.emplace(head_of(network, layer + 1), classifier.weights);
    return;
  }
}

Rows ActivationMaps::of(const ImageBatch& image, ClassId label) {
  if (!body_) return {};
  const Rows features = body_->infer(image).outputs;
  FeatureBatch positions;
  for (std::size_t pixel = 0; pixel < map_.pixels(); ++pixel) {
    positions.push_back(features.data() + pixel * map_.channels);
  }
  const Rows outputs = head_->infer(positions).outputs;
  // What raises every class alike speaks for none.
  const Eigen::VectorXf lead = outputs.col(label) - outputs.rowwise().mean();
  return Rows::Map(lead.data(), map_.height, map_.width);
}

}  // namespace cosen
