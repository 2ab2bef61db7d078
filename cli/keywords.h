/// The flags, for a front that takes keywords. It so has the command line's names, help and checks,
/// and lists no option itself.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "flags.h"

namespace cosen::cli {

struct Keyword {
  enum class Kind { toggle, whole_number, number, text, repeated_text };

  /// The flag without its leading dashes, then its other spellings.
  std::vector<std::string> names;
  Kind kind = Kind::text;
  /// What the help calls its value, such as "N" or "TIME".
  std::string value_name;
  std::string help;
};

/// The names of keywords, each with a value as it would be typed. A toggle's value is empty.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// Binds flags to the options of one verb.
using AddFlags = std::function<void(CLI::App&)>;

std::vector<Keyword> list_keywords(const AddFlags& add);
/// Fails with `Error` on a value that the command line would refuse.
void apply_settings(const AddFlags& add, const Settings& settings);

/// For any `Options` that `add_flags` takes.
template <typename Options>
std::vector<Keyword> keywords_of() {
  Options options;
  return list_keywords([&](CLI::App& command) { add_flags(command, options); });
}

template <typename Options>
Options options_from(const Settings& settings) {
  Options options;
  apply_settings([&](CLI::App& command) { add_flags(command, options); }, settings);
  return options;
}

}  // namespace cosen::cli
