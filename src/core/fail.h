#pragma once

#include <fmt/format.h>

#include <utility>

#include "cosen/error.h"

namespace cosen {

/// Throws an `Error` with a formatted message.
template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace cosen
