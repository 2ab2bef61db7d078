#include "model/safetensors.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "model/whole_numbers.h"

namespace cosen {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::size_t length_size = sizeof(std::uint64_t);
/// Room for 100,000 tensors or class names, yet parsed within a second.
constexpr std::size_t longest_header = 16 << 20;
constexpr std::string_view metadata_key = "__metadata__";

template <typename Element>
std::vector<float> to_floats(std::string_view bytes) {
  std::vector<float> values(bytes.size() / sizeof(Element));
  for (std::size_t i = 0; i < values.size(); ++i) {
    // A file need not align its tensors.
    std::array<char, sizeof(Element)> element;
    std::memcpy(element.data(), &bytes[i * sizeof(Element)], sizeof(Element));
    values[i] = static_cast<float>(std::bit_cast<Element>(element));
  }
  return values;
}

struct FloatType {
  std::string_view name;
  std::size_t size;
  std::vector<float> (*convert)(std::string_view);
};

constexpr std::array<FloatType, 4> float_types{{{"F16", 2, to_floats<Eigen::half>},
                                                {"BF16", 2, to_floats<Eigen::bfloat16>},
                                                {"F32", 4, to_floats<float>},
                                                {"F64", 8, to_floats<double>}}};

const FloatType* find_float_type(std::string_view name) {
  const auto* type = std::ranges::find(float_types, name, &FloatType::name);
  return type == float_types.end() ? nullptr : type;
}

bool dimensions_fill_bytes(const StoredTensor& tensor, const FloatType& type) {
  std::size_t size = type.size;
  for (const std::int64_t dimension : tensor.dimensions) {
    if (dimension < 0 || __builtin_mul_overflow(size, dimension, &size)) return false;
  }
  return size == tensor.bytes.size();
}

StoredTensor locate(const std::string& name, const json& entry, std::string_view data) {
  const auto offsets = as_wholes<std::uint64_t>(entry.at("data_offsets"), name);
  if (offsets.size() != 2) fail("\"{}\" lacks its place in the file", name);
  const auto [begin, end] = std::pair(offsets[0], offsets[1]);
  if (begin > end || end > data.size()) fail("it is cut short, and lacks part of \"{}\"", name);
  StoredTensor tensor{entry.at("dtype").get<std::string>(),
                      as_wholes<std::int64_t>(entry.at("shape"), name),
                      data.substr(begin, end - begin)};
  const FloatType* type = find_float_type(tensor.type);
  if (type && !dimensions_fill_bytes(tensor, *type)) {
    fail("the dimensions of \"{}\" do not match its {} bytes", name, tensor.bytes.size());
  }
  return tensor;
}

Safetensors parse(std::string_view bytes) {
  if (bytes.size() <= length_size || bytes[length_size] != '{') {
    fail("it is empty or in another format");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_size);
  if (length > longest_header) fail("its header is longer than {} bytes", longest_header);
  if (length > bytes.size() - length_size) fail("it is cut short, within its header");
  const json header = json::parse(bytes.substr(length_size, length));
  const std::string_view data = bytes.substr(length_size + length);

  Safetensors content;
  std::size_t claimed = 0;
  for (const auto& [name, entry] : header.get_ref<const json::object_t&>()) {
    if (name == metadata_key) {
      if (!entry.is_null()) entry.get_to(content.metadata);
    } else {
      content.tensors[name] = locate(name, entry, data);
      claimed += content.tensors[name].bytes.size();
    }
  }
  // This also keeps a small file from filling memory with many tensors on the same bytes.
  if (claimed != data.size()) fail("it has {} bytes of data for {}", data.size(), claimed);
  return content;
}

}  // namespace

Safetensors parse_safetensors(std::string_view bytes, const std::filesystem::path& origin) {
  try {
    return parse(bytes);
  } catch (const Error& error) {
    fail("{}: cannot be read as a safetensors file: {}.", origin.string(), error.what());
  } catch (const json::exception&) {
    fail("{}: cannot be read as a safetensors file: its header is damaged.", origin.string());
  }
}

std::string serialise(const Safetensors& content) {
  // With doubles first and a padded header, each tensor is aligned for readers that map the file.
  std::vector<std::pair<std::string, StoredTensor>> tensors(content.tensors.begin(),
                                                            content.tensors.end());
  std::ranges::stable_partition(tensors, [](const auto& row) { return row.second.type == "F64"; });

  json entries = {{metadata_key, content.metadata}};
  std::size_t data_size = 0;
  for (const auto& [name, tensor] : tensors) {
    entries[name] = {{"dtype", tensor.type},
                     {"shape", tensor.dimensions},
                     {"data_offsets", {data_size, data_size + tensor.bytes.size()}}};
    data_size += tensor.bytes.size();
  }
  std::string header = entries.dump();
  while (header.size() % sizeof(double) != 0) header += ' ';
  if (header.size() > longest_header) {
    fail("The names in a safetensors file may take {} bytes, and these take {}.", longest_header,
         header.size());
  }

  const auto length = std::bit_cast<std::array<char, length_size>, std::uint64_t>(header.size());
  std::string bytes(length.begin(), length.end());
  bytes.reserve(length_size + header.size() + data_size);
  bytes += header;
  for (const auto& [name, tensor] : tensors) bytes += tensor.bytes;
  return bytes;
}

Weights to_weights(const Safetensors& content) {
  Weights weights;
  for (const auto& [name, tensor] : content.tensors) {
    if (const FloatType* type = find_float_type(tensor.type)) {
      weights[name] = {tensor.dimensions, type->convert(tensor.bytes)};
    }
  }
  return weights;
}

Safetensors to_safetensors(const Weights& weights) {
  Safetensors content;
  for (const auto& [name, tensor] : weights) {
    const std::string_view bytes(reinterpret_cast<const char*>(tensor.values.data()),
                                 tensor.values.size() * sizeof(float));
    content.tensors[name] = {"F32", tensor.dimensions, bytes};
  }
  return content;
}

}  // namespace cosen
