/// Matrices drawn in shades of one colour, which any eye and any printer can tell apart.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "report/class_rows.h"
#include "report/html/view.h"

namespace cosen {

/// The shade of a cell by row and column, from 0 (blank) to 1 (full). NaN is blank.
using Shade = std::function<double(std::size_t, std::size_t)>;

/// For shades.html: a grid of unit squares, as one path for each shade.
View shades_view(std::size_t rows, std::size_t columns, const Shade& shade);

/// A matrix over classes.
struct HeatMap {
  std::string row_title;
  std::string column_title;
  Shade shade;
  /// What a cell says where there is room.
  std::function<std::string(std::size_t, std::size_t)> text;
};

/// For shades.html: the whole matrix over the classes in `order`, in at most `side` by `side`
/// squares. A square that stands for several cells has the strongest shade among them.
View overview(const HeatMap& map, std::span<const std::size_t> order, std::size_t side);

/// For matrix.html: a table with names and numbers. Of many classes it shows only those in
/// `excerpt`, beside an overview.
View matrix_view(const HeatMap& map, std::span<const ClassRow> classes,
                 std::span<const std::size_t> order, std::span<const std::size_t> excerpt);

}  // namespace cosen
