/// What has to hold of numbers from a file before anything runs on them.
///
/// An error gives only the cause, for the caller to put after the file's name.
#pragma once

#include <map>
#include <string>

#include "model/classifier.h"

namespace cosen {

/// Fails unless `weights` are exactly the `needed` tensors, with values that can be run.
void check_weights(const Weights& weights, const std::map<std::string, Dimensions>& needed);

/// Fails unless each part is sound and fits the others.
void check_classifier(const Classifier& classifier);

}  // namespace cosen
