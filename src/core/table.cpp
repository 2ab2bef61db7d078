#include "core/table.h"

#include <glib.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/limits.h"
#include "core/words.h"

namespace cosen {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view separator_line = "sep=";
/// The rarest in ordinary text comes first, and wins a tie.
constexpr std::string_view separators = "\t;,";

/// A cell without the space around it, or the apostrophe that keeps it from running as a formula.
std::string clean_cell(std::string_view cell) {
  const auto is_space = [](const char* at) { return g_unichar_isspace(g_utf8_get_char(at)) != 0; };
  const char* begin = cell.data();
  const char* end = begin + cell.size();
  while (begin < end && is_space(begin)) begin = g_utf8_next_char(begin);
  while (begin < end && is_space(g_utf8_prev_char(end))) end = g_utf8_prev_char(end);
  cell = {begin, end};
  if (cell.starts_with('\'') && cell.substr(1, 1).find_first_of("=+-@") == 0) cell.remove_prefix(1);
  return std::string(cell);
}

/// Takes the next cell off `text`, up to the separator or line end after it. Nothing if a quotation
/// mark is out of place: it would otherwise swallow the rows after it unnoticed.
std::optional<std::string> take_cell(std::string_view& text, char separator) {
  const auto take_until = [&](auto is_end) {
    const std::string_view taken(text.begin(), std::ranges::find_if(text, is_end));
    text.remove_prefix(taken.size());
    return taken;
  };
  const auto is_quote = [](char c) { return c == '"'; };
  const auto ends_plain_text = [&](char c) {
    return c == separator || c == '\r' || c == '\n' || is_quote(c);
  };

  std::string plain = clean_cell(take_until(ends_plain_text));
  if (!text.starts_with('"')) return plain;
  std::string quoted;
  // A doubled mark closes one quoted piece and opens the next.
  while (text.starts_with('"')) {
    text.remove_prefix(1);
    quoted += take_until(is_quote);
    if (text.empty()) return {};
    text.remove_prefix(1);
    if (text.starts_with('"')) quoted += '"';
  }
  const std::string after = clean_cell(take_until(ends_plain_text));
  if (!plain.empty() || !after.empty() || text.starts_with('"')) return {};
  return clean_cell(quoted);
}

struct Parse {
  std::vector<TableRow> rows;
  /// The row at which it stopped, unless it is complete.
  TableRow row{.number = 1};
  bool complete = false;
};

Parse parse(std::string_view text, char separator) {
  Parse result;
  auto& [rows, row, complete] = result;
  while (!complete) {
    std::optional<std::string> cell = take_cell(text, separator);
    if (!cell) break;
    row.cells.push_back(std::move(*cell));
    complete = text.empty();
    if (!text.starts_with(separator)) {
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      TableRow ended = std::exchange(row, {.number = row.number + 1});
      if (!ended.cells.empty()) rows.push_back(std::move(ended));
    }
    if (!complete) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return result;
}

/// The separator that splits the longest run of rows. A false one, such as a decimal comma or a
/// semicolon in a remark, fails to split the header at least.
char find_separator(std::string_view text) {
  char best = ',';
  std::size_t longest_run = 0;
  for (const char separator : separators) {
    if (!text.contains(separator)) continue;
    std::size_t run = 0;
    for (const TableRow& row : parse(text, separator).rows) {
      run = row.cells.size() > 1 ? run + 1 : 0;
      if (run > longest_run) {
        longest_run = run;
        best = separator;
      }
    }
  }
  return best;
}

/// Whether `text` is digits in threes with `mark` between them, as in "12,345,678".
bool is_in_thousands(std::string_view text, char mark) {
  constexpr std::size_t period = 4;
  if (text.size() <= period || text.size() % period == 0 || text.starts_with('0')) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool mark_is_due = (text.size() - i) % period == 0;
    if (mark_is_due ? text[i] != mark : g_ascii_isdigit(text[i]) == 0) return false;
  }
  return true;
}

/// Spreadsheets set thousands apart with spaces that do not break.
std::string with_plain_spaces(std::string text) {
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    for (std::size_t at = 0; (at = text.find(space, at)) != std::string::npos;) {
      text.replace(at, space.size(), 1, ' ');
    }
  }
  return text;
}

/// The number that `text` spells if its decimal mark is `mark`.
std::optional<double> read_number(std::string_view text, char mark) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || (text[0] != mark && g_ascii_isdigit(text[0]) == 0)) return {};

  const char other_mark = mark == '.' ? ',' : '.';
  const std::string_view whole = text.substr(0, text.find(mark));
  std::string plain = with_plain_spaces(std::string(whole));
  for (const char between : {other_mark, ' '}) {
    if (is_in_thousands(plain, between)) std::erase(plain, between);
  }
  plain += text.substr(whole.size());
  if (plain.contains(other_mark)) return {};
  std::ranges::replace(plain, ',', '.');

  double value = 0;
  const auto [end, problem] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (problem != std::errc() || *end != '\0') return {};
  return negative ? -value : value;
}

std::optional<char> find_decimal_mark(const std::vector<TableRow>& rows) {
  bool point = false;
  bool comma = false;
  for (const TableRow& row : rows) {
    for (const std::string& cell : row.cells) {
      const bool with_point = read_number(cell, '.').has_value();
      const bool with_comma = read_number(cell, ',').has_value();
      if (with_point != with_comma) (with_point ? point : comma) = true;
    }
  }
  if (point == comma) return {};
  return point ? '.' : ',';
}

void check_size(std::string_view text, const std::string& name) {
  constexpr std::string_view advice = "Check that it is the right file, or leave out rows.";
  if (text.size() > limits::table_megabytes << 20U) {
    fail("{}: is larger than the limit of {} MB. {}", name, limits::table_megabytes, advice);
  }
  const auto lines = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  if (std::cmp_greater(lines, limits::rows)) {
    fail("{}: has {} lines, and the limit is {}. {}", name, grouped(lines), grouped(limits::rows),
         advice);
  }
}

}  // namespace

std::string Table::place(const TableRow& row) const {
  return fmt::format("{}, row {}", name, row.number);
}

Table read_table(const std::filesystem::path& path) {
  Table table{.name = path.string()};
  const MappedFile file(path);
  std::string_view text = file.bytes();
  check_size(text, table.name);
  if (g_utf8_validate_len(text.data(), text.size(), nullptr) == 0) {
    fail(R"({}: is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".)", table.name);
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  if (text.starts_with(separator_line) && text.find_first_of("\r\n") == separator_line.size() + 1) {
    table.separator = text[separator_line.size()];
    text.remove_prefix(separator_line.size() + 1);
  } else {
    table.separator = find_separator(text);
  }
  Parse parsed = parse(text, table.separator);
  if (!parsed.complete) {
    fail(
        "{}: a quotation mark is out of place or never closed. Quote the whole cell, and double "
        "each quotation mark within it.",
        table.place(parsed.row));
  }
  if (parsed.rows.empty()) fail("{}: is empty.", table.name);
  table.rows = std::move(parsed.rows);
  table.decimal_mark = find_decimal_mark(table.rows);
  return table;
}

bool is_number(std::string_view cell) { return read_number(cell, '.') || read_number(cell, ','); }

double parse_number(std::string_view cell, const Table& table, std::string_view context) {
  const std::optional<double> with_point = read_number(cell, '.');
  const std::optional<double> with_comma = read_number(cell, ',');
  if (!with_point && !with_comma) {
    if (cell.empty()) fail("{}: is empty. It needs a number.", context);
    fail("{}: \"{}\" is not a number. Write one such as 20 or 0.5.", context, cell);
  }
  if (!with_point) return *with_comma;
  if (!with_comma || with_point == with_comma) return *with_point;
  if (table.decimal_mark) return table.decimal_mark == '.' ? *with_point : *with_comma;
  // Where commas part the cells, a point is the decimal mark as a matter of course.
  if (table.separator == ',' && cell.contains('.')) return *with_point;
  fail("{}: \"{}\" could be {} or {}. Leave out the thousands separator, or add a fourth decimal.",
       context, cell, *with_point, *with_comma);
}

}  // namespace cosen
