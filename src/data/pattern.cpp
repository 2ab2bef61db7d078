#include "data/pattern.h"

#include "core/fail.h"
#include "data/naming.h"

namespace cosen {

Pattern::Pattern(const std::string& expression, std::string_view context) {
  g_autoptr(GError) error = nullptr;
  GRegex* regex = g_regex_new(as_text(expression).c_str(), {}, {}, &error);
  if (!regex) fail("{}: {}", context, error->message);
  regex_.reset(regex, g_regex_unref);
}

std::optional<std::string> Pattern::find(std::string_view text) const {
  const std::string subject = as_text(text);
  g_autoptr(GMatchInfo) match = nullptr;
  if (g_regex_match(regex_.get(), subject.c_str(), {}, &match) == 0) return {};
  g_autofree char* found =
      g_match_info_fetch(match, g_match_info_get_match_count(match) > 1 ? 1 : 0);
  return found;
}

}  // namespace cosen
