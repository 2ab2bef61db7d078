#pragma once

#include <fmt/format.h>
#include <xxhash.h>

#include "model/safetensors.h"

namespace cosen {

/// Sets a model file's checksum as the documentation defines it.
inline void seal(Safetensors& content) {
  std::vector<std::string_view> parts{content.metadata["cosen.classifier"]};
  for (const auto& [name, tensor] : content.tensors)
    parts.insert(parts.end(), {name, tensor.bytes});
  std::uint64_t sum = 0;
  for (const std::string_view part : parts)
    sum = XXH3_64bits_withSeed(part.data(), part.size(), sum);
  content.metadata["cosen.checksum"] = fmt::format("{:016x}", sum);
}

}  // namespace cosen
