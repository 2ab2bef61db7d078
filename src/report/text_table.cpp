#include "report/text_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cosen/printable.h"

namespace cosen {
namespace {

/// Leaves room for the figures beside a name on a line of 100 columns.
constexpr int widest_cell = 36;

}  // namespace

void TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = shortened(printable(cell), widest_cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::text() const {
  std::vector<int> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - columns_of(row[i]), ' ');
      const bool left = i < alignment_.size() && alignment_[i] == '<';
      line += left ? row[i] + padding : padding + row[i];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string text_bar(double share, int columns) {
  constexpr std::array<std::string_view, 8> part_blocks = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const int eighths =
      share > 0 ? static_cast<int>(std::ceil(std::min(share, 1.0) * columns * 8)) : 0;
  std::string bar;
  for (int column = 0; column < eighths / 8; ++column) bar += "█";
  bar += part_blocks[eighths % 8];
  return bar + std::string(columns - columns_of(bar), ' ');
}

}  // namespace cosen
