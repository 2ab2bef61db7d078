#include "engine/cpu/buffer.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace cosen::cpu {

Buffer::Buffer(std::size_t size) : size_(size) {
  // The kernels walk many streams at once, which small pages make slow, above all in a VM.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const bool large = size * sizeof(float) >= huge_page / 4;
  const std::size_t alignment = large ? huge_page : line_floats * sizeof(float);
  const std::size_t bytes = round_up(size * sizeof(float), alignment);
  if (bytes == 0) return;
  data_.reset(static_cast<float*>(std::aligned_alloc(alignment, bytes)));
  if (!data_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (large) madvise(data(), bytes, MADV_HUGEPAGE);
#endif
  std::memset(data(), 0, bytes);
}

}  // namespace cosen::cpu
