/// What a fuzzer is made of. Each file beside `driver.cpp` defines these two for one parser.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "support/scratch.h"

namespace cosen::fuzz {

/// Sound inputs, which between them use every feature of the format.
std::vector<std::string> seeds(const Scratch& scratch);

/// Reads `input` as cosen would, and uses the result. Anything thrown but an `Error` is a finding.
void read(const std::string& input, const Scratch& scratch);

/// Reports a finding unless a reader has kept a promise about its result.
inline void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

/// Whether `job` ends without an `Error`.
bool accepts(const auto& job) {
  try {
    job();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cosen::fuzz
