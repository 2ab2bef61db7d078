#pragma once

#include <filesystem>

#include "cosen/monitor.h"
#include "data/sample.h"

namespace cosen {

/// The labelled images in a folder of class folders or of arrays, or in a folder of `train`, `val`
/// and `test` folders that each hold those. Fails if there are none.
Listing list_folder(const std::filesystem::path& folder, const Monitor& monitor);

}  // namespace cosen
