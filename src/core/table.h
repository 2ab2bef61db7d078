#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cosen {

struct TableRow {
  /// As a spreadsheet counts: from 1, blank rows included.
  std::size_t number = 0;
  /// Without the space around them. Empty cells at the end of the row are dropped.
  std::vector<std::string> cells;

  /// Empty beyond the end of the row.
  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

/// A CSV or TSV file as a spreadsheet or a person saved it.
struct Table {
  /// The file's path, for messages.
  std::string name;
  /// A comma, a semicolon or a tab, unless the file names another.
  char separator = ',';
  /// A point or a comma, if the file's numbers leave no doubt.
  std::optional<char> decimal_mark;
  /// At least one. Blank rows are dropped; titles and notes are kept, for only the caller knows
  /// what its header looks like.
  std::vector<TableRow> rows;

  /// "costs.csv, row 4"
  std::string place(const TableRow& row) const;
};

/// Reads UTF-8 text, with any line ends and with or without a byte-order mark or a `sep=;` line.
Table read_table(const std::filesystem::path& path);

/// Whether a cell spells a number, with either decimal mark.
bool is_number(std::string_view cell);

/// The finite number in a cell of `table`: "1.5", "1,5", "2e3", "1,234.5", "1.234,5" or "1 234".
///
/// "1,234" is refused unless the table's other numbers show which it is. Errors start with
/// `context`.
double parse_number(std::string_view cell, const Table& table, std::string_view context);

}  // namespace cosen
