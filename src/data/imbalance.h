#pragma once

#include <cstdint>
#include <string_view>

#include "data/sample.h"

namespace cosen {

/// Drops training images at random to make the imbalance that `DataOptions::imbalance` describes.
/// Every class keeps at least one. An empty `imbalance` changes nothing.
Listing cut_to_imbalance(Listing listing, std::string_view imbalance, std::uint64_t seed);

}  // namespace cosen
