#pragma once

#include <cstdint>
#include <random>
#include <string_view>

namespace cosen {

using Random = std::mt19937_64;

/// The random numbers for one purpose in a run, such as ("shuffle", epoch).
///
/// Streams are independent, so drawing more for one purpose never changes another, and no state
/// has to be carried from one epoch to the next.
Random random_stream(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

}  // namespace cosen
