/// Weights to start training from: ImageNet's, a file's, or an earlier run's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "cosen/monitor.h"
#include "data/preprocessing.h"
#include "nn/network.h"
#include "nn/weights.h"

namespace cosen {

/// The ImageNet weights of a network in the catalogue, for `adopt`. Downloaded on first use.
Weights pretrained_weights(std::string_view network_name, const Monitor& monitor);

struct StartingPoint {
  /// An earlier run's own network or, for timm's weights, the catalogue's as ImageNet used it.
  Network network;
  /// For `adopt`. Of timm's weights, the last layer's are left out.
  Weights weights;
  /// Only an earlier run has one.
  std::optional<Preprocessing> preprocessing;
};

/// Opens a run's folder, a model file, or timm's weights for any pretrained network in the
/// catalogue. The tensors tell which network that is.
StartingPoint open_weights(const std::filesystem::path& path);

/// Weights for `network`: the last layer's are random, and all others are the `given` ones.
/// Fails on a tensor that is missing, misshapen or left over.
Weights adopt(const Network& network, Weights given, std::uint64_t seed);

}  // namespace cosen
