/// How much input cosen takes. Each limit lies well above real use, so that passing it shows a
/// mistake or a damaged file, and is checked before the work that it bounds. docs/data.md has them.
#pragma once

#include <cstddef>

namespace cosen::limits {

/// Of one picture. Room for a 200-megapixel camera.
inline constexpr std::size_t pixels = 250'000'000;
/// Bounds the memory that one row of a picture takes.
inline constexpr std::size_t side = 65'535;
/// Of what a picture is resized to. At this size, one feature map can take a gigabyte.
inline constexpr std::size_t network_side = 2048;
/// Of one feature vector.
inline constexpr std::size_t features = 1'000'000;

/// A matrix over this many takes 800 MB.
inline constexpr std::size_t classes = 10'000;

/// Of an array's images or a table's lines. Each costs a few hundred bytes of bookkeeping.
inline constexpr std::size_t rows = 10'000'000;
inline constexpr std::size_t table_megabytes = 256;
/// Compressed arrays are unpacked into memory. Larger ones belong in .npy files, which are mapped.
inline constexpr std::size_t unpacked_gigabytes = 16;

/// Of folders below the one that is searched.
inline constexpr std::size_t folder_depth = 64;

}  // namespace cosen::limits
