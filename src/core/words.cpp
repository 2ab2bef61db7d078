#include "core/words.h"

#include <fmt/format.h>

namespace cosen {

std::string grouped(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::int64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural);
}

}  // namespace cosen
