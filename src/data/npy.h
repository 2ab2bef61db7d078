#pragma once

// NumPy's files. Arrays of Python objects are refused, since reading one means running its code.

#include <filesystem>
#include <string>
#include <vector>

#include "data/array.h"

namespace cosen {

/// Maps a .npy file, which may be larger than memory.
Array read_npy(const std::filesystem::path& path);

/// The names of the arrays in a .npz file.
std::vector<std::string> npz_keys(const std::filesystem::path& path);

/// Unpacks one array of a .npz file.
Array read_npz(const std::filesystem::path& path, const std::string& key);

}  // namespace cosen
