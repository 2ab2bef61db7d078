#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "data/image_source.h"

namespace cosen {

/// An array as an IDX or NumPy file stores it.
struct Array {
  /// For messages, and to name its images.
  std::string name;
  std::vector<std::size_t> shape;
  /// NumPy's letter: b, u, i or f for numbers, S or U for text.
  char kind = 'u';
  /// The bytes of one element.
  std::size_t width = 1;
  bool big_endian = false;
  /// The first index runs fastest, as in Fortran.
  bool column_major = false;
  /// Holds `size_in_bytes` bytes.
  std::shared_ptr<const char> data;
};

/// The unsigned number in up to eight bytes.
std::uint64_t read_bits(std::string_view bytes, bool big_endian);

/// Fails if an array has more images, vectors or labels than the limit.
void check_row_count(const std::string& name, std::size_t rows);

/// The bytes that the array's shape calls for. Fails if no file could hold as many.
std::size_t size_in_bytes(const Array& array);

/// Unpacks the data that the array's shape calls for, unless that is past the limits. `read` fills
/// part of a buffer and returns how much. Memory grows only as bytes arrive, so a false shape costs
/// nothing.
std::shared_ptr<const char> unpack(const Array& array,
                                   const std::function<std::ptrdiff_t(char*, std::size_t)>& read);

/// The images in an array of shape NHW, NHWC or NCHW, or the one colour image in HWC.
std::vector<ImageSource> images_in(const Array& array);

/// The class names in an array of whole numbers, of text, or of one-hot rows.
std::vector<std::string> labels_in(const Array& array);

}  // namespace cosen
