#pragma once

#include <vector>

#include "core/types.h"
#include "data/pixels.h"

namespace cosen {

/// The sets of two or more images that are the same picture, renamed or saved again.
///
/// Look-alikes are not copies: two parts that differ by a scratch, two shots that differ by sensor
/// noise. Unreadable images are in no set. Each set is ascending, and the sets are in the order of
/// their first members. Takes O(n log n) time, however alike the images are.
std::vector<Indices> find_copies(const Images& images);

}  // namespace cosen
