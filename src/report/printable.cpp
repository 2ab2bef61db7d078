#include "cosen/printable.h"

#include <fmt/format.h>
#include <glib.h>

#include <memory>
#include <ranges>
#include <vector>

namespace cosen {
namespace {

/// The characters of valid UTF-8 `text`, each as its bytes.
std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    characters.push_back(text.substr(0, g_utf8_next_char(text.data()) - text.data()));
    text.remove_prefix(characters.back().size());
  }
  return characters;
}

char32_t code_of(std::string_view character) { return g_utf8_get_char(&character.front()); }

bool is_control(char32_t code) {
  const bool breaks_or_overrides = code >= 0x2028 && code <= 0x202e;
  const bool isolates = code >= 0x2066 && code <= 0x2069;
  return g_unichar_iscntrl(code) != 0 || breaks_or_overrides || isolates;
}

int width_of(std::string_view character) {
  const char32_t code = code_of(character);
  if (g_unichar_iszerowidth(code) != 0) return 0;
  return g_unichar_iswide(code) != 0 ? 2 : 1;
}

/// How many bytes of `characters`, from the first on, fit into `columns`.
std::size_t bytes_within(const auto& characters, int columns) {
  std::size_t bytes = 0;
  for (const std::string_view character : characters) {
    columns -= width_of(character);
    if (columns < 0) break;
    bytes += character.size();
  }
  return bytes;
}

}  // namespace

std::string printable(std::string_view text, std::u32string_view spared) {
  if (text.empty()) return {};
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(text.data(), text.size()),
                                                       g_free);
  std::string shown;
  for (const std::string_view character : characters_of(valid.get())) {
    const char32_t code = code_of(character);
    if (!is_control(code) || spared.contains(code)) {
      shown += character;
    } else if (code <= 0xff) {
      shown += fmt::format("\\x{:02x}", unsigned{code});
    } else {
      shown += fmt::format("\\u{:04x}", unsigned{code});
    }
  }
  return shown;
}

int columns_of(std::string_view text) {
  int columns = 0;
  for (const std::string_view character : characters_of(text)) columns += width_of(character);
  return columns;
}

std::string shortened(std::string_view text, int columns) {
  if (columns_of(text) <= columns) return std::string(text);
  const std::vector<std::string_view> characters = characters_of(text);
  const std::size_t head = bytes_within(characters, columns / 2);
  const std::size_t tail = bytes_within(std::views::reverse(characters), (columns - 1) / 2);
  return fmt::format("{}…{}", text.substr(0, head), text.substr(text.size() - tail));
}

}  // namespace cosen
