#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace cosen {

/// A file's bytes, mapped read-only. Copies share the mapping.
class MappedFile {
 public:
  /// Fails with the path and the system's reason.
  explicit MappedFile(const std::filesystem::path& path);

  std::string_view bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> mapping_;
  std::string_view bytes_;
};

/// Replaces `path` so that a reader, even after a crash, finds the old content or the whole new
/// one.
void write_atomically(const std::filesystem::path& path, std::string_view content);

/// Where downloads and decoded images are kept: `$COSEN_CACHE`, or `cosen` in the user's cache.
std::filesystem::path cache_folder();

}  // namespace cosen
