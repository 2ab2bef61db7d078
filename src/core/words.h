#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cosen {

/// "12,406"
std::string grouped(std::int64_t count);

/// "1 image", "12,406 images", "3 classes"
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace cosen
