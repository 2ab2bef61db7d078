#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "cosen/error.h"

namespace cosen {

/// A folder that lasts as long as one test. It also holds that test's cache.
class Scratch {
 public:
  Scratch() {
    std::string pattern = testing::TempDir() + "cosen-XXXXXX";
    root_ = mkdtemp(pattern.data());
    setenv("COSEN_CACHE", (root_ / ".cache").c_str(), 1);
  }
  ~Scratch() { std::filesystem::remove_all(root_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return root_ / name; }

  /// Writes a file, and the folders above it.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const {
    std::filesystem::path path = root_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  std::filesystem::path root_;
};

/// Matches a callable that throws an `Error` whose message holds each of `parts`.
template <typename... Parts>
auto fails_with(const Parts&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace cosen
