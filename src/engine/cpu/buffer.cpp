#include "engine/cpu/buffer.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace cosen::cpu {

namespace {

/// The kernels walk many streams at once, which small pages make slow, above all in a VM.
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// glibc maps a block above this size afresh, whatever freed memory it has kept.
constexpr std::size_t many_bytes = std::size_t{32} << 20U;

}  // namespace

Buffer::Buffer(std::size_t size) : size_(size) {
  const std::size_t bytes = round_up<std::size_t>(size, line_floats) * sizeof(float);
  if (bytes == 0) return;
  const bool large = bytes >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : line_floats * sizeof(float), bytes) != 0) {
    throw std::bad_alloc();
  }
  data_.reset(static_cast<float*>(memory));
#ifdef MADV_HUGEPAGE
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  std::memset(memory, 0, bytes);
}

float* Buffer::at_least(std::size_t size) {
  if (size <= size_) return data();
  *this = {};  // so that the old and the new are never held at once
#ifdef __GLIBC__
  // Nor should freed copies of the weights, which the allocator keeps, lie beside the feature maps.
  if (size * sizeof(float) > many_bytes) malloc_trim(0);
#endif
  // Scratch space is little and much used, so it is worth filling up to a huge page.
  constexpr std::size_t page_floats = huge_page / sizeof(float);
  *this = Buffer(size >= page_floats / 4 ? round_up(size, page_floats) : size);
  return data();
}

}  // namespace cosen::cpu
