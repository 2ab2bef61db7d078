/// What the machine, and any container, leaves to this process. `root` is where "proc" and "sys"
/// are.
#pragma once

#include <filesystem>

namespace cosen {

/// The bytes that this process can still take: the least of what the machine has available, what
/// each control group above it leaves, and what `ulimit -v` leaves. Memory that only caches files
/// counts as free.
double available_memory(const std::filesystem::path& root = "/");

/// How many cores' worth of time the control groups allow, which may be infinite.
double core_quota(const std::filesystem::path& root = "/");

}  // namespace cosen
