#include "api/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/fail.h"
#include "core/files.h"
#include "data/folders.h"
#include "model/model_file.h"
#include "train/checkpoint.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view metrics_name = "metrics.json";
constexpr std::string_view report_name = "report.html";

/// What follows the data's name in a default folder's, in the order of `Verb`.
constexpr std::array<std::string_view, 3> suffixes{"", "-comparison", "-evaluation"};

/// Whether it was not there before.
bool make_folder(const fs::path& path) {
  std::error_code problem;
  const bool made = fs::create_directories(path, problem);
  if (problem) fail("{}: cannot be made a folder. {}.", path.string(), problem.message());
  return made;
}

fs::path numbered(const fs::path& data, std::string_view suffix, long number) {
  const fs::path whole = (fs::current_path() / data / "").lexically_normal().parent_path();
  const std::string name = fmt::format("{}/{}{}", runs_folder, whole.stem().string(), suffix);
  return number == 1 ? name : fmt::format("{}-{}", name, number);
}

fs::path make_new_folder(const fs::path& data, std::string_view suffix) {
  int number = 1;
  while (!make_folder(numbered(data, suffix, number))) ++number;
  return numbered(data, suffix, number);
}

/// The one that was last written to. A number says little, since a deleted run's is used again.
fs::path latest_folder(const fs::path& data, std::string_view suffix) {
  const fs::path first = numbered(data, suffix, 1);
  fs::path latest;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(first.parent_path(), absent)) {
    const std::string name = path.filename();
    const long number = std::strtol(&name[name.rfind('-') + 1], nullptr, 10);
    if (path != first && path != numbered(data, suffix, number)) continue;
    if (latest.empty() || fs::last_write_time(path, absent) > fs::last_write_time(latest, absent)) {
      latest = path;
    }
  }
  return latest;
}

/// Why the folder's content stands in the way, or nothing if it does not.
std::string_view obstacle(const fs::path& folder, Verb verb, bool overwrite, bool resume) {
  const auto holds = [&](std::string_view name) {
    std::error_code unknown;
    return fs::exists(folder / name, unknown);
  };
  const bool resumable = Checkpoint::exists_in(folder);
  // Another verb's report beside a model would pass for that model's own.
  if (verb != Verb::train && (resumable || holds(model_file_name))) {
    return "holds a training run, which only train may replace. Choose another --out.";
  }
  if (overwrite || (resumable && resume)) return {};
  if (std::ranges::any_of(std::array{model_file_name, metrics_name, report_name}, holds)) {
    return "holds an earlier run. Choose another --out, or add --overwrite.";
  }
  if (!resumable) return {};
  return "holds an interrupted run. Add --resume to continue it, or --overwrite to replace it.";
}

}  // namespace

RunFolder::RunFolder(const OutputOptions& options, const fs::path& data, Verb verb, bool resume) {
  if (!options.save) return;
  const std::string_view suffix = suffixes.at(static_cast<std::size_t>(verb));
  path_ = resume && options.out.empty() ? latest_folder(data, suffix) : options.out;
  made_ = path_.empty() || make_folder(path_);
  if (path_.empty()) path_ = make_new_folder(data, suffix);
  if (access(path_.c_str(), W_OK) != 0) {
    fail("{}: cannot be written. {}.", path_.string(), std::strerror(errno));
  }
  lock_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  const bool in_use = flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // Looked for under the lock, so that a run that has only just ended is seen too.
  const std::string_view problem = in_use ? "is in use by another run. Choose another --out."
                                          : obstacle(path_, verb, options.overwrite, resume);
  if (problem.empty()) return;
  close(lock_);
  fail("{} {}", path_.string(), problem);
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
