#pragma once

#include "core/matrix.h"

namespace cosen {

/// Places each row of `features` on a plane, so that near neighbours stay near: t-SNE (van der
/// Maaten and Hinton, 2008) on a graph of nearest neighbours. Time grows with the rows squared.
Rows feature_map(const Rows& features);

}  // namespace cosen
