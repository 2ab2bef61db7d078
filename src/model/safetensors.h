/// The safetensors format: the length of a JSON header, the header, then every tensor's bytes.
///
/// It holds no code, so that a file from anywhere is safe to open, and every framework reads it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "nn/weights.h"

namespace cosen {

/// A tensor as a file holds it. It points at bytes that someone else owns.
struct StoredTensor {
  /// The format's name for the type of its elements, such as "F32" or "I64".
  std::string type;
  Dimensions dimensions;
  std::string_view bytes;
};

struct Safetensors {
  std::map<std::string, std::string> metadata;
  std::map<std::string, StoredTensor> tensors;
};

/// Finds the tensors in a file's `bytes`, copying none. Every size is checked against the others
/// and against the file's length. Errors start with `origin`.
Safetensors parse_safetensors(std::string_view bytes, const std::filesystem::path& origin);

/// The bytes of a file. The same content always gives the same bytes.
std::string serialise(const Safetensors& content);

/// The F16, BF16, F32 and F64 tensors, in single precision. Others, such as PyTorch's counts of
/// batches, are left out.
Weights to_weights(const Safetensors& content);

/// `weights` as F32 tensors, which point into it.
Safetensors to_safetensors(const Weights& weights);

}  // namespace cosen
