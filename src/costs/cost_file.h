#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/matrix.h"

namespace cosen {

/// Reads a table with class names in its first row and column: a row is the true class, a column
/// the answer. The result is in the order of `class_names`, whatever the file's order.
///
/// Every class needs a row and a column, and every cost must be a number of 0 or more. Only a
/// right answer's cost may be left blank, for 0.
Matrix read_cost_file(const std::filesystem::path& path, std::span<const std::string> class_names);

/// Fails, naming `origin`, if the costs leave nothing to choose.
void require_a_costly_mistake(const Matrix& costs, std::string_view origin);

}  // namespace cosen
