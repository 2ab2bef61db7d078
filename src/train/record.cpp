#include "train/record.h"

#include <xxhash.h>

#include <algorithm>

#include "core/fail.h"
#include "model/safetensors.h"

namespace cosen {
namespace {

constexpr const char* checksum_key = "cosen.checksum";

std::string checksum(const Safetensors& content) {
  Fingerprint sum;
  for (const auto& [name, text] : content.metadata) sum.add(name).add(text);
  for (const auto& [name, tensor] : content.tensors) {
    sum.add(name).add(tensor.type).add(tensor.dimensions).add(tensor.bytes);
  }
  return sum.text();
}

template <typename Map>
const Map::mapped_type& find(const Map& map, const std::string& name) {
  const auto entry = map.find(name);
  if (entry == map.end()) fail("\"{}\" is missing.", name);
  return entry->second;
}

template <typename Map>
void add_group(Map& all, const std::string& group, Map members) {
  for (auto& [name, member] : members) all[fmt::format("{}/{}", group, name)] = std::move(member);
}

template <typename Map>
Map group_of(const Map& all, const std::string& group) {
  const std::string prefix = group + '/';
  Map members;
  for (const auto& [name, member] : all) {
    if (name.starts_with(prefix)) members[name.substr(prefix.size())] = member;
  }
  return members;
}

}  // namespace

void Record::put(const std::string& name, double number) { numbers[name] = {number}; }

void Record::put(const std::string& name, const Rows& rows) {
  tensors[name] = {{rows.rows(), rows.cols()}, {rows.data(), rows.data() + rows.size()}};
}

void Record::put(const std::string& group, Weights members) {
  add_group(tensors, group, std::move(members));
}

void Record::put(const std::string& group, Numbers members) {
  add_group(numbers, group, std::move(members));
}

double Record::number(const std::string& name, double least, double most) const {
  const double value = list(name, 1).front();
  if (value >= least && value <= most) return value;
  fail("\"{}\" is {}, and should be from {} to {}.", name, value, least, most);
}

std::span<const double> Record::list(const std::string& name) const { return find(numbers, name); }

std::span<const double> Record::list(const std::string& name, std::size_t size) const {
  const std::span values = list(name);
  if (values.size() != size) fail("\"{}\" has {} numbers for {}.", name, values.size(), size);
  return values;
}

Rows Record::rows(const std::string& name, std::size_t most_rows, std::size_t columns) const {
  const auto& [dimensions, values] = find(tensors, name);
  if (values.empty()) return {};
  if (dimensions.size() != 2 || std::cmp_greater(dimensions[0], most_rows) ||
      std::cmp_not_equal(dimensions[1], columns)) {
    fail("\"{}\" should have {} columns and at most {} rows.", name, columns, most_rows);
  }
  return Rows::Map(values.data(), dimensions[0], dimensions[1]);
}

Weights Record::tensors_in(const std::string& group) const { return group_of(tensors, group); }

Record::Numbers Record::numbers_in(const std::string& group) const {
  return group_of(numbers, group);
}

bool all_finite(const Weights& tensors) {
  return std::ranges::all_of(tensors, [](const auto& entry) {
    const std::vector<float>& values = entry.second.values;
    return Eigen::ArrayXf::Map(values.data(), std::ssize(values)).allFinite();
  });
}

std::string encode(const Record& record) {
  Safetensors content = to_safetensors(record.tensors);
  for (const auto& [name, values] : record.numbers) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(double));
    content.tensors[name] = {"F64", {std::ssize(values)}, bytes};
  }
  content.metadata = record.texts;
  content.metadata[checksum_key] = checksum(content);
  return serialise(content);
}

Record decode_record(std::string_view bytes) {
  Safetensors content = parse_safetensors(bytes, "It");
  const auto stated = content.metadata.extract(checksum_key);
  if (!stated || stated.mapped() != checksum(content)) fail("Its checksum does not match.");

  Record record{.texts = std::move(content.metadata)};
  for (const auto& [name, tensor] : content.tensors) {
    if (tensor.type != "F64") continue;
    std::vector<double>& values = record.numbers[name];
    values.resize(tensor.bytes.size() / sizeof(double));
    std::ranges::copy(tensor.bytes, reinterpret_cast<char*>(values.data()));
  }
  std::erase_if(content.tensors, [](const auto& entry) { return entry.second.type != "F32"; });
  record.tensors = to_weights(content);
  if (!all_finite(record.tensors)) fail("It holds numbers that are not finite.");
  return record;
}

Fingerprint& Fingerprint::add_bytes(const void* bytes, std::size_t size) {
  hash_ = XXH3_64bits_withSeed(bytes, size, hash_);
  return *this;
}

std::string Fingerprint::text() const { return fmt::format("{:016x}", hash_); }

}  // namespace cosen
