#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cosen {

/// What a folder holds, as sorted paths relative to it. Hidden files and the litter of operating
/// systems and tools are left out.
struct FolderContent {
  std::vector<std::string> folders;
  /// The files that are named like images.
  std::vector<std::string> images;
  std::vector<std::string> others;
};

/// What lies directly in `folder`.
FolderContent look_in(const std::filesystem::path& folder);

/// What lies in `folder` down to `limits::folder_depth`, past which it fails. Links to folders are
/// followed, but never back up and never to a folder that is reached another way, so a loop adds
/// nothing.
FolderContent walk(const std::filesystem::path& folder);

}  // namespace cosen
