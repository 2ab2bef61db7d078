#include "report/html/heat_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "cosen/printable.h"

namespace cosen {
namespace {

constexpr int shades = 10;
/// A longer name would push the numbers out of sight. The whole name shows under the pointer.
constexpr int name_columns = 22;
/// A table of more classes than this is wider than a printed page.
constexpr std::size_t most_in_table = 14;
/// Squares smaller than this allows could not be seen on a phone.
constexpr std::size_t overview_side = 100;

int level_of(double shade) {
  return shade > 0 ? static_cast<int>(std::ceil(std::min(shade, 1.0) * shades)) : 0;
}

std::string opacity(int level) { return fmt::format("{}", static_cast<double>(level) / shades); }

View table_row(const HeatMap& map, std::span<const ClassRow> classes, std::size_t row,
               std::span<const std::size_t> columns) {
  const auto cell = [&](std::size_t column) {
    const int level = level_of(map.shade(row, column));
    return View{{"text", map.text(row, column)},
                {"opacity", opacity(level)},
                {"strong", level > shades * 2 / 3},
                {"diagonal", row == column}};
  };
  return {{"name", classes[row].name},
          {"short_name", shortened(printable(classes[row].name), name_columns)},
          {"cells", each(columns, cell)}};
}

}  // namespace

View shades_view(std::size_t rows, std::size_t columns, const Shade& shade) {
  std::map<int, std::string> paths;
  std::vector<int> levels(columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      levels[column] = level_of(shade(row, column));
    // A run of equal squares is one stroke, a unit wide.
    for (auto run = levels.begin(); run != levels.end();) {
      const auto end = std::find_if(run, levels.end(), [&](int level) { return level != *run; });
      if (*run > 0) paths[*run] += fmt::format("M{} {}.5h{}", run - levels.begin(), row, end - run);
      run = end;
    }
  }
  const auto layer = [](const auto& path) {
    return View{{"opacity", opacity(path.first)}, {"path", path.second}};
  };
  return {{"width", std::to_string(columns)},
          {"height", std::to_string(rows)},
          {"layers", each(paths, layer)}};
}

View overview(const HeatMap& map, std::span<const std::size_t> order, std::size_t side) {
  const std::size_t classes = order.size();
  side = std::min(side, classes);
  std::vector<double> strongest(side * side);
  for (std::size_t p = 0; p < classes; ++p) {
    for (std::size_t q = 0; q < classes; ++q) {
      double& square = strongest[p * side / classes * side + q * side / classes];
      square = std::fmax(square, map.shade(order[p], order[q]));
    }
  }
  return shades_view(side, side,
                     [&](std::size_t p, std::size_t q) { return strongest[p * side + q]; });
}

View matrix_view(const HeatMap& map, std::span<const ClassRow> classes,
                 std::span<const std::size_t> order, std::span<const std::size_t> excerpt) {
  const bool whole = order.size() <= most_in_table;
  const auto shown = whole ? order : excerpt;
  return {
      {"row_title", map.row_title},
      {"column_title", map.column_title},
      {"rows", each(shown, [&](std::size_t row) { return table_row(map, classes, row, shown); })},
      {"has_table", !shown.empty()},
      {"pooled", order.size() > overview_side},
      {"overview", whole ? Value(false) : overview(map, order, overview_side)}};
}

}  // namespace cosen
