/// Everything that decides a run's model, for telling whether two runs are the same one.
#pragma once

#include <map>
#include <string>

#include "cosen/options.h"
#include "train/ranks.h"
#include "train/task.h"

namespace cosen {

/// Values by names that a user knows. Images, weights and tables stand as fingerprints, so data may
/// move or be renamed.
using Settings = std::map<std::string, std::string>;

constexpr const char* learning_rate_setting = "--learning-rate";

Settings settings_of(const Task& task, const TrainOptions& options);

/// Such as "--seed is 1, not 0; the labels differ". Empty if `found` has all that is `expected`.
std::string differences(const Settings& expected, const Settings& found);

/// Fails unless this rank has the settings of the first.
void require_agreement(const Settings& own, Ranks& ranks);

}  // namespace cosen
