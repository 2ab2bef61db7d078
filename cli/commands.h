/// The command line: each verb parses its flags, calls the library and prints what comes back.
#pragma once

#include <string>
#include <vector>

namespace cosen::cli {

/// Does what the arguments after the program's name ask for, and returns the exit status.
int run(const std::vector<std::string>& arguments);

}  // namespace cosen::cli
