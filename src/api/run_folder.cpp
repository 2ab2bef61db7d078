#include "api/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "core/fail.h"
#include "core/files.h"
#include "data/folders.h"
#include "model/model_file.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view metrics_name = "metrics.json";
constexpr std::string_view report_name = "report.html";

/// Whether it was not there before.
bool make_folder(const fs::path& path) {
  std::error_code problem;
  const bool made = fs::create_directories(path, problem);
  if (problem) fail("{}: cannot be made a folder. {}.", path.string(), problem.message());
  return made;
}

fs::path make_new_folder(const fs::path& data, std::string_view suffix) {
  const fs::path whole = (fs::current_path() / data / "").lexically_normal().parent_path();
  const std::string name = fmt::format("{}/{}{}", runs_folder, whole.stem().string(), suffix);
  fs::path path = name;
  for (int number = 2; !make_folder(path); ++number) path = fmt::format("{}-{}", name, number);
  return path;
}

bool holds_a_run(const fs::path& folder) {
  std::error_code unknown;
  return std::ranges::any_of(
      std::array{model_file_name, metrics_name, report_name},
      [&](std::string_view name) { return fs::exists(folder / name, unknown); });
}

}  // namespace

RunFolder::RunFolder(const OutputOptions& options, const fs::path& data, std::string_view suffix) {
  if (!options.save) return;
  path_ = options.out.empty() ? make_new_folder(data, suffix) : options.out;
  made_ = options.out.empty() || make_folder(path_);
  if (access(path_.c_str(), W_OK) != 0) {
    fail("{}: cannot be written. {}.", path_.string(), std::strerror(errno));
  }
  lock_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  const bool in_use = flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // Looked for under the lock, so that a run that has only just ended is seen too.
  if (!in_use && (options.overwrite || !holds_a_run(path_))) return;
  close(lock_);
  if (in_use) fail("{} is in use by another run. Choose another --out.", path_.string());
  fail("{} holds an earlier run. Choose another --out, or add --overwrite.", path_.string());
}

RunFolder::~RunFolder() {
  std::error_code not_empty;
  if (made_) fs::remove(path_, not_empty);
  if (lock_ >= 0) close(lock_);
}

void RunFolder::write(std::string_view json, std::string_view html, const Monitor& monitor) const {
  write_atomically(path_ / metrics_name, json);
  write_atomically(path_ / report_name, html);
  monitor.note(fmt::format("Saved in {}. Open {} for the details.", path_.string(), report_name));
}

}  // namespace cosen
