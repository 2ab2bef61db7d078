#pragma once

#include <filesystem>

namespace cosen {

/// The bytes that this process can still take: the least of what the machine has available, what
/// each control group above it leaves, and what `ulimit -v` leaves. Memory that only caches files
/// counts as free. `root` is where "proc" and "sys" are.
double available_memory(const std::filesystem::path& root = "/");

}  // namespace cosen
