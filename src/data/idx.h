#pragma once

#include <filesystem>

#include "data/array.h"

namespace cosen {

/// Reads a file in the format of MNIST, plain or gzipped.
Array read_idx(const std::filesystem::path& path);

}  // namespace cosen
