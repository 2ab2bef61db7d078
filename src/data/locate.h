#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cosen {

/// The files that the paths in a label list mean.
///
/// Paths start at the list's folder, with either kind of slash. If not one of them leads to a file,
/// the list was made elsewhere or holds bare names, and each is sought below that folder instead:
/// by its ending, in any letter case, with or without an extension. A path that fits no file is
/// returned as it stands, and one that fits several is an error.
std::vector<std::filesystem::path> locate_images(const std::filesystem::path& list,
                                                 std::vector<std::string> written);

}  // namespace cosen
