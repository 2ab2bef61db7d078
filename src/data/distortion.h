/// Changes that make an image unlike any real one, so that a long run cannot learn it by heart.
#pragma once

#include "core/random.h"
#include "data/batch.h"

namespace cosen {

/// Adds, each by chance, a warp, other colours and an inversion. A fifth of the images get none.
void distort(Augmentation& augmentation, Shape shape, Random& random);

/// Blends, patches or leaves a batch. Each image stays at least half its own.
Mix draw_mix(Random& random);

}  // namespace cosen
