#include "data/naming.h"

#include <fmt/ranges.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <tuple>
#include <utility>

namespace cosen {
namespace {

constexpr std::size_t most_names_listed = 5;

constexpr auto image_extensions = std::to_array<std::string_view>(
    {".jpg",  ".jpeg", ".jpe",  ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif",
     ".heic", ".heif", ".avif", ".pbm",  ".pgm", ".ppm", ".pnm",  ".pfm",  ".jp2", ".jxl"});

constexpr auto part_words = std::to_array<std::pair<std::string_view, Part>>({
    {"train", Part::train},
    {"training", Part::train},
    {"val", Part::validation},
    {"valid", Part::validation},
    {"validation", Part::validation},
    {"dev", Part::validation},
    {"test", Part::test},
    {"testing", Part::test},
    {"t10k", Part::test},
});

auto class_key(std::string_view name) {
  std::int64_t value = 0;
  const auto [end, problem] = std::from_chars(name.data(), name.data() + name.size(), value);
  const bool is_word = problem != std::errc() || end != name.data() + name.size();
  return std::tuple(is_word, is_word ? 0 : value, name);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), g_ascii_tolower);
  return lower;
}

std::string as_text(std::string_view bytes) {
  std::string text(bytes);
  if (g_utf8_validate_len(text.data(), text.size(), nullptr) != 0) return text;
  g_autofree char* escaped = g_strescape(text.c_str(), nullptr);
  return escaped;
}

ImageSource file_source(const std::filesystem::path& path) {
  return {as_text(path.native()), path};
}

bool class_order(std::string_view a, std::string_view b) { return class_key(a) < class_key(b); }

std::optional<Part> part_named(std::string_view word) {
  const std::string lower = lower_case(word);
  for (const auto& [name, part] : part_words) {
    if (name == lower) return part;
  }
  return {};
}

bool is_image_name(std::string_view name) {
  const std::string extension = lower_case(name.substr(std::min(name.rfind('.'), name.size())));
  return std::ranges::contains(image_extensions, extension);
}

std::string name_some(std::span<const std::string> names) {
  const auto listed = names.first(std::min(names.size(), most_names_listed));
  const std::string some = fmt::format("\"{}\"", fmt::join(listed, "\", \""));
  const std::size_t more = names.size() - listed.size();
  return more == 0 ? some : fmt::format("{} and {} more", some, more);
}

}  // namespace cosen
