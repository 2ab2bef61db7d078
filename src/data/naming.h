#pragma once

// What the names of files, folders and columns say.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/words.h"
#include "data/sample.h"

namespace cosen {

/// `text` with A to Z in lower case.
std::string lower_case(std::string_view text);

/// `bytes` if they are UTF-8. Otherwise all but ASCII is escaped, so that names stay distinct.
std::string as_text(std::string_view bytes);

/// An image file, named by its path.
ImageSource file_source(const std::filesystem::path& path);

/// The order of classes: whole numbers by value, then other names by code point.
bool class_order(std::string_view a, std::string_view b);

/// The part that a word such as "Train", "valid" or "t10k" stands for.
std::optional<Part> part_named(std::string_view word);

/// Whether a file's name ends as an image's does, in any letter case.
bool is_image_name(std::string_view name);

/// The first few names in quotation marks, and how many more there are.
std::string name_some(std::span<const std::string> names);

}  // namespace cosen
