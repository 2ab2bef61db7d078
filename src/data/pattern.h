#pragma once

#include <glib.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cosen {

/// A regular expression in Perl's syntax.
class Pattern {
 public:
  /// The error for a faulty expression starts with `context`.
  Pattern(const std::string& expression, std::string_view context);

  /// The first capture of the first match in `text`, or the whole match if there is no capture.
  std::optional<std::string> find(std::string_view text) const;

 private:
  std::shared_ptr<GRegex> regex_;
};

}  // namespace cosen
