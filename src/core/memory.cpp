#include "core/memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <optional>
#include <string>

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

/// What differs between the two versions of control groups.
struct Hierarchy {
  /// What stands before a group's path in /proc/self/cgroup.
  std::string_view tag;
  const char* mount;
  const char* limit_file;
  std::string_view key_of_use;
};

constexpr std::array<Hierarchy, 2> hierarchies{{
    {"::/", "sys/fs/cgroup", "memory.max", "anon"},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"},
}};

/// A container may be told its group's whole path and yet see that group at the mount itself, so
/// every level is tried.
double room_in(const fs::path& root, const Hierarchy& hierarchy, fs::path group) {
  double room = HUGE_VAL;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / hierarchy.mount / group;
    const double limit = read_number(folder / hierarchy.limit_file).value_or(HUGE_VAL);
    const double used = read_number(folder / "memory.stat", hierarchy.key_of_use).value_or(0);
    room = std::min(room, limit - used);
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

double available_memory(const fs::path& root) {
  double room = kilobyte * read_number(root / "proc/meminfo", "MemAvailable:").value_or(HUGE_VAL);

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const Hierarchy& hierarchy : hierarchies) {
      if (const std::size_t tag = line.find(hierarchy.tag); tag != std::string::npos) {
        room = std::min(room, room_in(root, hierarchy, line.substr(tag + hierarchy.tag.size())));
      }
    }
  }

  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const double mapped = kilobyte * read_number(root / "proc/self/status", "VmSize:").value_or(0);
  return std::max(std::min(room, static_cast<double>(addresses.rlim_cur) - mapped), 0.0);
}

}  // namespace cosen
