/// The pieces that terminal text is laid out with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cosen {

/// Rows of cells in columns that line up, whatever script the cells are in.
class TextTable {
 public:
  /// `alignment` has a '<' or a '>' for each column. Columns past its end are aligned right.
  explicit TextTable(std::string_view alignment) : alignment_(alignment) {}

  /// Cells are made printable, and a very long one is shortened.
  void add(std::vector<std::string> cells);

  std::string text() const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// A bar that fills `share` of `columns`, to an eighth of a column. Only zero gives an empty one.
std::string text_bar(double share, int columns);

}  // namespace cosen
