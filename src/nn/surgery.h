/// Cutting networks in two and joining them, as a frozen network and its head need.
#pragma once

#include "nn/network.h"

namespace cosen {

/// The layers ahead of `cut`.
Network body_of(Network network, int cut);

/// The layers from `cut` on, as a network of its own. They must be a plain chain.
Network head_of(const Network& network, int cut);

/// `body`, then the plain chain `head`.
Network join(Network body, const Network& head);

}  // namespace cosen
