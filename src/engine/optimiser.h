#pragma once

namespace cosen {

/// How gradients become changes of the weights. Both kinds follow PyTorch's formulas.
struct Optimiser {
  /// `sgd` has Nesterov momentum.
  enum class Kind { sgd, adamw };

  Kind kind = Kind::sgd;
  /// Applies to the weights of convolution and dense layers, not to biases or batch norm.
  float weight_decay = 0;
  /// The last layer's learning rate over that of the others.
  float head_rate = 1;

  /// SGD's momentum, and AdamW's first beta.
  static constexpr float momentum = 0.9F;
  static constexpr float second_beta = 0.999F;
  static constexpr float epsilon = 1e-8F;
};

}  // namespace cosen
