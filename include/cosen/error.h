#pragma once

#include <stdexcept>

namespace cosen {

/// Something the user can put right. The message names the thing, the cause and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cosen
