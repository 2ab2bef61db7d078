/// Downloads from the Hugging Face hub, with the environment variables of the hub's own client.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "cosen/monitor.h"

namespace cosen {

/// One exact `model.safetensors` on the hub.
///
/// The sum is ours and not the server's word, so neither a mirror nor a later commit can change,
/// unnoticed, what a run starts from, and a cached copy can be checked without the network.
struct HubFile {
  std::string_view repository;
  std::size_t size = 0;
  std::string_view sha256;
};

/// The path of a checked copy: in cosen's cache, in huggingface_hub's, or else newly downloaded.
/// Any number of runs may ask at once.
std::filesystem::path fetch(const HubFile& file, const Monitor& monitor);

}  // namespace cosen
