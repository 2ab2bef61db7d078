#include "core/resources.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr double kilobyte = 1024;

/// The number after `key` in one of the kernel's files, or else the first, if there is no key.
std::optional<double> read_number(const fs::path& file, std::string_view key = {}) {
  std::ifstream stream(file);
  for (std::string word; word != key && stream >> word;) {
  }
  double number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

/// The folders of this process's control group and of those above it, in either version. A
/// container may be told its group's whole path and yet see that group at the mount itself.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const bool listed = ("," + controllers + ",").contains("," + controller + ",");
    if (!listed && !controllers.empty()) continue;
    folders.push_back(root / "sys/fs/cgroup" / (listed ? controller : ""));
    for (const fs::path& name : fs::path(path).relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

double core_quota(const fs::path& root) {
  double cores = HUGE_VAL;
  for (const fs::path& group : control_groups(root, "cpu")) {
    double quota = read_number(group / "cpu.cfs_quota_us").value_or(0);
    double period = read_number(group / "cpu.cfs_period_us").value_or(0);
    std::ifstream(group / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, quota / period);
  }
  return cores;
}

double available_memory(const fs::path& root) {
  double room = kilobyte * read_number(root / "proc/meminfo", "MemAvailable:").value_or(HUGE_VAL);
  for (const fs::path& group : control_groups(root, "memory")) {
    for (const auto& [limit, use] :
         {std::pair("memory.max", "anon"), {"memory.limit_in_bytes", "total_rss"}}) {
      room = std::min(room, read_number(group / limit).value_or(HUGE_VAL) -
                                read_number(group / "memory.stat", use).value_or(0));
    }
  }

  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const double mapped = kilobyte * read_number(root / "proc/self/status", "VmSize:").value_or(0);
  return std::max(std::min(room, static_cast<double>(addresses.rlim_cur) - mapped), 0.0);
}

}  // namespace cosen
