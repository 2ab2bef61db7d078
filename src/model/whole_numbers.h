/// Sizes and counts from JSON. The library's own conversion would take 2.5 for 2, and 2^32 + 4
/// for 4.
#pragma once

#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "core/fail.h"

namespace cosen {

/// Fails, giving `name`, unless `value` is a whole number that the type can hold.
template <std::integral Whole>
Whole as_whole(const nlohmann::json& value, const std::string& name) {
  const bool fits =
      value.is_number_unsigned()
          ? std::in_range<Whole>(value.get<std::uint64_t>())
          : value.is_number_integer() && std::in_range<Whole>(value.get<std::int64_t>());
  if (!fits) fail("\"{}\" has a number that is out of range or not whole", name);
  return value.get<Whole>();
}

inline int whole_at(const nlohmann::json& object, const std::string& key) {
  return as_whole<int>(object.at(key), key);
}

template <std::integral Whole>
std::vector<Whole> as_wholes(const nlohmann::json& list, const std::string& name) {
  std::vector<Whole> numbers;
  for (const auto& value : list.get_ref<const nlohmann::json::array_t&>()) {
    numbers.push_back(as_whole<Whole>(value, name));
  }
  return numbers;
}

inline std::vector<int> wholes_at(const nlohmann::json& object, const std::string& key) {
  return as_wholes<int>(object.at(key), key);
}

}  // namespace cosen
