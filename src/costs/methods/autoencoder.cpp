#include "costs/methods/autoencoder.h"

#include <cmath>

namespace cosen {
namespace {

/// About a second for a layer on 512 features.
constexpr int steps = 200;
constexpr int batch_size = 64;
constexpr float learning_rate = 2e-3F;

/// The share of inputs set to zero.
constexpr double damage = 0.2;

Rows with_ones(const Rows& inputs) {
  Rows extended(inputs.rows(), inputs.cols() + 1);
  extended << inputs, Eigen::VectorXf::Ones(inputs.rows());
  return extended;
}

Rows random_layer(Eigen::Index outputs, Eigen::Index inputs, Random& random) {
  std::normal_distribution<float> normal(0, 1 / std::sqrt(static_cast<float>(inputs)));
  Rows layer(outputs, inputs + 1);
  for (float& weight : layer.reshaped()) weight = normal(random);
  return layer;
}

/// Adam's running means for one matrix of weights.
class Adam {
 public:
  explicit Adam(const Rows& weights)
      : mean_(Rows::Zero(weights.rows(), weights.cols())), square_(mean_) {}

  void step(Rows& weights, const Rows& gradient) {
    constexpr float mean_rate = 0.1F;
    constexpr float square_rate = 0.01F;
    mean_ += mean_rate * (gradient - mean_);
    square_ += square_rate * (gradient.cwiseAbs2() - square_);
    mean_filled_ += mean_rate * (1 - mean_filled_);
    square_filled_ += square_rate * (1 - square_filled_);
    weights.array() -= learning_rate / mean_filled_ * mean_.array() /
                       ((square_.array() / square_filled_).sqrt() + 1e-8F);
  }

 private:
  Rows mean_;
  Rows square_;
  float mean_filled_ = 0;
  float square_filled_ = 0;
};

HiddenLayer pretrain_layer(const Rows& inputs, std::span<const ClassId> labels,
                           const Method& method, const StackShape& shape, Random& random) {
  // The layer trains on inputs of unit size, and that scale is folded into its weights afterwards.
  const float size = std::sqrt(inputs.cwiseAbs2().mean());
  const float scale = size > 0 ? 1 / size : 1;
  Autoencoder weights{random_layer(shape.width, inputs.cols(), random),
                      random_layer(inputs.cols(), shape.width, random),
                      random_layer(shape.classes, shape.width, random)};
  Adam encoder(weights.encoder);
  Adam decoder(weights.decoder);
  Adam head(weights.head);

  std::bernoulli_distribution lost(damage);
  Rows clean(batch_size, inputs.cols());
  std::vector<ClassId> batch_labels(batch_size);
  Autoencoder gradient;
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < batch_size; ++i) {
      const std::size_t sample = random() % labels.size();
      clean.row(i) = scale * inputs.row(sample);
      batch_labels[i] = labels[sample];
    }
    Rows damaged = clean / static_cast<float>(1 - damage);
    for (float& value : damaged.reshaped<Eigen::RowMajor>()) value = lost(random) ? 0 : value;
    autoencoder_loss(weights, damaged, clean, batch_labels, method, gradient);
    encoder.step(weights.encoder, gradient.encoder);
    decoder.step(weights.decoder, gradient.decoder);
    head.step(weights.head, gradient.head);
  }
  return {scale * weights.encoder.leftCols(inputs.cols()),
          weights.encoder.col(inputs.cols()).transpose()};
}

}  // namespace

double autoencoder_loss(const Autoencoder& weights, const Rows& damaged, const Rows& clean,
                        std::span<const ClassId> labels, const Method& method,
                        Autoencoder& gradient) {
  const Rows inputs = with_ones(damaged);
  const Rows code = with_ones(Rows(inputs * weights.encoder.transpose()).cwiseMax(0));
  const Rows error = Rows(code * weights.decoder.transpose()) - clean;
  Rows by_outputs;
  const double supervised = method.loss(code * weights.head.transpose(), labels, by_outputs);

  by_outputs /= 2;
  const Rows by_restored = error / static_cast<float>(error.size());
  Rows by_code = by_restored * weights.decoder;
  by_code += Rows(by_outputs * weights.head);
  by_code = by_code.cwiseProduct(code.cwiseSign()).leftCols(code.cols() - 1).eval();
  gradient.encoder = by_code.transpose() * inputs;
  gradient.decoder = by_restored.transpose() * code;
  gradient.head = by_outputs.transpose() * code;
  return (error.cwiseAbs2().mean() + supervised) / 2;
}

std::vector<HiddenLayer> pretrain_autoencoders(const Rows& features,
                                               std::span<const ClassId> labels,
                                               const Method& method, const StackShape& shape,
                                               Random& random) {
  std::vector<HiddenLayer> layers;
  Rows code;
  for (int depth = 0; depth < shape.layers; ++depth) {
    const Rows& inputs = depth == 0 ? features : code;
    const HiddenLayer& layer =
        layers.emplace_back(pretrain_layer(inputs, labels, method, shape, random));
    code = (Rows(inputs * layer.weight.transpose()).rowwise() + layer.bias).cwiseMax(0).eval();
  }
  return layers;
}

}  // namespace cosen
