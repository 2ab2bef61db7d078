/// Training a dense head on features that are computed once.
#pragma once

#include "train/epochs.h"

namespace cosen {

struct TrainedHead {
  /// Takes the place of the network's last layer.
  Network network;
  Trained trained;
  /// The one that was followed, which a method's hidden layers may have changed.
  Recipe recipe;
};

/// `features` and `labels` have an entry for each image that `roles` names. With folds, a head for
/// each trains beside the one that is returned, so that every image gives evidence and is learned.
TrainedHead train_head(const Network& network, const Rows& features,
                       const std::vector<ClassId>& labels, const Roles& roles, Method& method,
                       Course course, const Monitor& monitor);

}  // namespace cosen
