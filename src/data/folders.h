#pragma once

#include <filesystem>
#include <string_view>

#include "cosen/monitor.h"
#include "data/sample.h"

namespace cosen {

/// Where runs go by default. Without images, a folder of this name is no class.
inline constexpr std::string_view runs_folder = "runs";

/// The labelled images in a folder of class folders or of arrays, or in a folder of `train`, `val`
/// and `test` folders that each hold those. Fails if there are none.
Listing list_folder(const std::filesystem::path& folder, const Monitor& monitor);

}  // namespace cosen
