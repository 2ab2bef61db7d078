#include "core/files.h"

#include <glib.h>

#include <system_error>

#include "core/fail.h"

namespace cosen {

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code problem;
  if (!std::filesystem::is_regular_file(path, problem)) {
    fail("{}: {}", path.string(), problem ? problem.message() : "is not a file");
  }
  g_autoptr(GError) error = nullptr;
  GMappedFile* file = g_mapped_file_new(path.c_str(), FALSE, &error);
  if (!file) fail("{}", error->message);
  mapping_ = std::shared_ptr<GMappedFile>(file, g_mapped_file_unref);
  bytes_ = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
}

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  constexpr int as_the_umask_allows = 0666;
  g_autoptr(GError) error = nullptr;
  if (g_file_set_contents_full(path.c_str(), content.data(), static_cast<gssize>(content.size()),
                               G_FILE_SET_CONTENTS_CONSISTENT, as_the_umask_allows, &error) == 0) {
    fail("{}: cannot be written. {}", path.string(), error->message);
  }
}

std::filesystem::path cache_folder() {
  const char* chosen = g_getenv("COSEN_CACHE");
  if (chosen && *chosen != '\0') return chosen;
  return std::filesystem::path(g_get_user_cache_dir()) / "cosen";
}

}  // namespace cosen
