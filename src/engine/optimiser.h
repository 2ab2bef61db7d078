#pragma once

namespace cosen {

/// How gradients become changes of the weights.
struct Optimiser {
  /// `sgd`, with Nesterov momentum, and `adamw` follow PyTorch's formulas. `muon` turns the filters
  /// that batch norm follows, and leaves all other weights to `sgd`.
  enum class Kind { sgd, adamw, muon };

  Kind kind = Kind::sgd;
  /// Applies to the weights of convolution and dense layers, unless Muon turns them.
  float weight_decay = 0;
  /// The last layer's learning rate over that of the others.
  float head_rate = 1;

  /// The angle of Muon's step, in radians, over the learning rate.
  static constexpr float turn_rate = 0.35F;
  /// SGD's and Muon's momentum, and AdamW's first beta.
  static constexpr float momentum = 0.9F;
  static constexpr float second_beta = 0.999F;
  static constexpr float epsilon = 1e-8F;
};

}  // namespace cosen
