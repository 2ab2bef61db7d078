#include "core/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "core/fail.h"

namespace cosen {
namespace {

constexpr std::size_t most_choices_listed = 20;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// Levenshtein's distance, blind to letter case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string advice(std::span<const std::string> names, std::string_view name) {
  if (names.empty()) return "There are none.";
  const auto distance = [&](const std::string& other) { return edit_distance(name, other); };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) * 3 <= name.size()) return fmt::format("Did you mean \"{}\"?", nearest);
  const auto listed = names.first(std::min(names.size(), most_choices_listed));
  return fmt::format("Choose from {}{}.", fmt::join(listed, ", "),
                     listed.size() < names.size() ? " and others" : "");
}

}  // namespace

std::size_t find_name(std::span<const std::string> names, std::string_view name,
                      std::string_view kind, std::string_view context) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail("{}: no {} is named \"{}\". {}", context, kind, name, advice(names, name));
  }
  return found - names.begin();
}

}  // namespace cosen
