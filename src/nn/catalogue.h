/// The networks that cosen knows by name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nn/network.h"

namespace cosen {

/// What `--model` accepts.
std::vector<std::string> network_names();

/// The named network for images of the given shape. ImageNet's networks always take three channels.
Network make_network(std::string_view name, Shape images, int classes);

/// The repository on the Hugging Face hub that holds the network's ImageNet weights, or "".
std::string_view pretrained_repository(std::string_view name);

}  // namespace cosen
