/// What a frozen network makes of the images, for a head to learn from.
#pragma once

#include "train/checkpoint.h"
#include "train/ranks.h"
#include "train/task.h"

namespace cosen {

/// What the last layer of `network` is fed, for each of `images`.
Rows features_of(const Network& network, const Weights& weights, const Images& images,
                 const Checkpoint& checkpoint, Ranks& ranks, const Monitor& monitor);

/// Fills in `task.features`, if its plan freezes the network.
void add_features(Task& task, const Checkpoint& checkpoint = {}, Ranks& ranks = alone(),
                  const Monitor& monitor = {});

}  // namespace cosen
