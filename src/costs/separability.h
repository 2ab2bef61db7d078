#pragma once

#include <span>

#include "core/matrix.h"
#include "core/types.h"

namespace cosen {

/// How hard each pair of classes is to tell apart in feature space.
///
/// Entry (p, q) is the mean, over the samples of p, of the distance to the nearest other sample of
/// p over the distance to the nearest sample of q: near 0 when p stands clear of q, 1 or more when
/// they mix. It is 1 on the diagonal, and where p has fewer than two samples or q has none. Large
/// classes are sampled, so the time does not grow with the number of images.
Matrix separability(const Rows& features, std::span<const ClassId> labels, int classes);

/// Entry (i, j) is the squared distance between rows i and j.
Rows squared_distances(const Rows& points);

/// For each row, the nearest other rows, the nearest first. A lone row is its own neighbour.
std::vector<Indices> nearest_neighbours(const Rows& points, std::size_t neighbours);

}  // namespace cosen
