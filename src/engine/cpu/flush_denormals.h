#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace cosen::cpu {

/// While it lives, this thread treats denormal floats as zero. Gradients of well-learned samples
/// fade into that range, where an x86 core is a hundred times slower.
class FlushDenormals {
 public:
#ifdef __SSE__
  FlushDenormals() { _mm_setcsr(previous_ | flush_results | flush_inputs); }
  ~FlushDenormals() { _mm_setcsr(previous_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_inputs = 0x40;
  unsigned previous_ = _mm_getcsr();
#endif
};

}  // namespace cosen::cpu
