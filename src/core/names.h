#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cosen {

/// The position of `name` among `names`. If it is not there, the error reads
/// `<context>: no <kind> is named "melanomma". Did you mean "melanoma"?`, or lists the choices.
std::size_t find_name(std::span<const std::string> names, std::string_view name,
                      std::string_view kind, std::string_view context);

/// The `name` of each row of a table.
template <typename Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

/// The row of `table` with the given `name`, with the errors of `find_name`.
template <typename Table>
const auto& find_row(const Table& table, std::string_view name, std::string_view kind,
                     std::string_view context) {
  return table[find_name(names_of(table), name, kind, context)];
}

}  // namespace cosen
