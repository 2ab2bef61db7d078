/// Text from users' files, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace cosen {

/// `text` as valid UTF-8, with every character that would move the cursor or reorder the line
/// spelled out as `\x1b` or `\u202e`. Characters in `spared` are left as they are.
std::string printable(std::string_view text, std::u32string_view spared = {});

/// How many terminal columns printable `text` fills.
int columns_of(std::string_view text);

/// Printable `text` in at most `columns` columns. The middle gives way, since long names often
/// differ only at one end.
std::string shortened(std::string_view text, int columns);

}  // namespace cosen
