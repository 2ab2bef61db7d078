/// Cost-aware pre-training: each dense layer in turn learns to restore its input from a damaged
/// copy, while a head on its code learns a method's loss.
#pragma once

#include <span>
#include <vector>

#include "costs/method.h"

namespace cosen {

/// Each part is a dense layer whose last column is its bias. A ReLU follows the encoder.
struct Autoencoder {
  Rows encoder;
  Rows decoder;
  Rows head;
};

/// The mean of the reconstruction error and the method's loss on one batch. `gradient` becomes its
/// derivative by each weight.
double autoencoder_loss(const Autoencoder& weights, const Rows& damaged, const Rows& clean,
                        std::span<const ClassId> labels, const Method& method,
                        Autoencoder& gradient);

struct StackShape {
  int classes = 0;
  int layers = 0;
  int width = 0;
};

/// The encoders of a stack of autoencoders. Takes a fixed number of steps for any number of
/// samples.
std::vector<HiddenLayer> pretrain_autoencoders(const Rows& features,
                                               std::span<const ClassId> labels,
                                               const Method& method, const StackShape& shape,
                                               Random& random);

}  // namespace cosen
