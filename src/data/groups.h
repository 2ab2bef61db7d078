#pragma once

#include <span>
#include <string>

#include "cosen/monitor.h"
#include "data/sample.h"

namespace cosen {

/// Sets each sample's group as `DataOptions::group_by` says. Empty changes nothing.
void group_by(const std::string& rule, std::span<Sample> samples, const Monitor& monitor);

/// Takes the subfolders of class folders for groups, if there are enough of them to split by.
///
/// This is a guess, so it never joins images across the parts that the user made.
void group_by_likely_subfolders(std::span<Sample> samples, const Monitor& monitor);

}  // namespace cosen
