#include "costs/cost_file.h"

#include <glib.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "core/fail.h"
#include "core/names.h"
#include "core/table.h"
#include "core/types.h"

namespace cosen {
namespace {

/// Sums of costs over any number of images then stay finite.
constexpr double largest_cost = 1e30;

/// Without letter case, and with one spelling for each accent: macOS has its own in folder names.
std::string folded(std::string_view text) {
  using Owned = std::unique_ptr<char, decltype(&g_free)>;
  if (g_utf8_validate_len(text.data(), text.size(), nullptr) == 0) return std::string(text);
  const Owned lower(g_utf8_casefold(text.data(), text.size()), g_free);
  const Owned normal(g_utf8_normalize(lower.get(), -1, G_NORMALIZE_NFC), g_free);
  return normal.get();
}

/// Finds classes by name, or by name in another letter case where only one class fits.
class ClassFinder {
 public:
  explicit ClassFinder(std::span<const std::string> names) : names_(names) {
    for (ClassId label = 0; label < std::ssize(names); ++label) {
      by_folded_name_[folded(names[label])].push_back(label);
    }
  }

  std::optional<ClassId> find(std::string_view name) const {
    const auto alike = name.empty() ? by_folded_name_.end() : by_folded_name_.find(folded(name));
    if (alike == by_folded_name_.end()) return std::nullopt;
    for (const ClassId label : alike->second) {
      if (alike->second.size() == 1 || names_[label] == name) return label;
    }
    return std::nullopt;
  }

  /// Fails if `name` is no class, or one that is among `seen` already. It joins them.
  ClassId take(std::string_view name, std::vector<ClassId>& seen, std::string_view place) const {
    const std::optional<ClassId> found = find(name);
    const auto label =
        static_cast<ClassId>(found ? *found : find_name(names_, name, "class", place));
    if (std::ranges::count(seen, label) > 0)
      fail("{}: \"{}\" is there twice. Remove one.", place, name);
    return seen.emplace_back(label);
  }

  void expect_all(std::span<const ClassId> seen, std::string_view kind,
                  std::string_view place) const {
    const std::vector<int> counts = count_labels(seen, names_.size());
    const auto missing = std::ranges::find(counts, 0);
    if (missing == counts.end()) return;
    fail("{}: there is no {} for the class \"{}\". Every class needs one.", place, kind,
         names_[missing - counts.begin()]);
  }

 private:
  std::span<const std::string> names_;
  std::map<std::string, std::vector<ClassId>> by_folded_name_;
};

/// The first row that names the most classes. Anything above it is a title.
std::size_t find_header(const Table& table, const ClassFinder& finder) {
  std::size_t header = 0;
  std::size_t most = 0;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    std::set<ClassId> named;
    for (const std::string& cell : table.rows[i].cells) {
      if (const auto label = finder.find(cell)) named.insert(*label);
    }
    if (named.size() > most) std::tie(header, most) = std::pair(i, named.size());
  }
  if (most == 0) {
    fail("{}: names none of the classes. Put their names in the first row and the first column.",
         table.name);
  }
  if (header + 1 == table.rows.size()) fail("{}: has no costs below the class names.", table.name);
  return header;
}

/// The header's width without the columns of remarks at its end, which hold no class and no number.
std::size_t width_without_remarks(std::span<const TableRow> rows, const ClassFinder& finder) {
  std::size_t width = rows[0].cells.size();
  const auto ends_in_number = [&](const TableRow& row) { return is_number(row.cell(width - 1)); };
  while (!finder.find(rows[0].cell(width - 1)) && std::ranges::none_of(rows, ends_in_number))
    --width;
  return width;
}

double read_cost(std::string_view cell, const Table& table, std::string_view place) {
  const double cost = parse_number(cell, table, place);
  if (cost < 0)
    fail("{}: the cost {} is negative. Add the same amount to the whole row.", place, cell);
  if (cost > largest_cost) fail("{}: the cost {} is too large. Use a larger unit.", place, cell);
  return cost;
}

}  // namespace

Matrix read_cost_file(const std::filesystem::path& path, std::span<const std::string> class_names) {
  const Table table = read_table(path);
  const ClassFinder finder(class_names);
  const auto rows = std::span(table.rows).subspan(find_header(table, finder));
  const TableRow& header = rows[0];
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const std::size_t name_column =
      std::ranges::find_if(rows[1].cells, is_filled) - rows[1].cells.begin();

  const std::size_t width = width_without_remarks(rows, finder);
  const std::size_t remarks = header.cells.size() - width;

  // R writes no corner cell above the names.
  const bool has_corner =
      width != name_column + class_names.size() || !finder.find(header.cell(name_column));
  std::vector<ClassId> answers;
  for (std::size_t column = name_column + (has_corner ? 1 : 0); column < width; ++column) {
    finder.take(header.cells[column], answers,
                fmt::format("{}, column {}", table.place(header), column + 1));
  }
  finder.expect_all(answers, "column", table.place(header));

  Matrix costs = Matrix::Zero(class_names.size(), class_names.size());
  std::vector<ClassId> truths;
  for (const TableRow& row : rows.subspan(1)) {
    const bool is_note =
        std::ranges::count_if(row.cells, is_filled) == 1 && !finder.find(row.cell(name_column));
    if (is_note) continue;
    const ClassId truth = finder.take(row.cell(name_column), truths, table.place(row));
    const std::size_t end = name_column + 1 + answers.size();
    if (row.cells.size() > end + remarks || is_number(row.cell(end))) {
      fail(
          "{}: has more cells than there are classes. A number with a comma needs quotation marks.",
          table.place(row));
    }
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const std::string_view cell = row.cell(name_column + 1 + i);
      if (answers[i] == truth && cell.empty()) continue;
      costs(truth, answers[i]) = read_cost(
          cell, table, fmt::format("{}, column \"{}\"", table.place(row), class_names[answers[i]]));
    }
  }
  finder.expect_all(truths, "row", table.name);
  require_a_costly_mistake(costs, table.name);
  return costs;
}

void require_a_costly_mistake(const Matrix& costs, std::string_view origin) {
  if (costs.rowwise().minCoeff() != costs.rowwise().maxCoeff()) return;
  fail("{}: no answer costs more than another. Give mistakes a cost above the right answer's.",
       origin);
}

}  // namespace cosen
