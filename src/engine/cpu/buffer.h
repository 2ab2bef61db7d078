#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace cosen::cpu {

/// The floats in a cache line, and in the widest vector.
inline constexpr int line_floats = 16;

template <typename T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Floats that start as zero, in whole cache lines.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size);

  float* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  /// For use as scratch space: makes room for `size` floats, keeping none of the old ones.
  float* at_least(std::size_t size);

 private:
  struct Free {
    void operator()(float* data) const { std::free(data); }
  };
  std::unique_ptr<float, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace cosen::cpu
