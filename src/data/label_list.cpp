#include "data/label_list.h"

#include <algorithm>
#include <optional>

#include "core/fail.h"
#include "core/names.h"
#include "core/table.h"
#include "data/locate.h"
#include "data/naming.h"

namespace cosen {
namespace {

/// One kind of column, and the headings that it usually has. The first of them present is taken.
struct ColumnKind {
  std::string_view option;
  std::string DataOptions::* chosen;
  std::vector<std::string> headings;
};

const ColumnKind path_kind{"--path-column",
                           &DataOptions::path_column,
                           {"path", "filepath", "imagepath", "imgpath", "file", "filename",
                            "imagefile", "image", "imagename", "imageid", "img", "id"}};
const ColumnKind label_kind{"--label-column",
                            &DataOptions::label_column,
                            {"label", "labels", "class", "classname", "category", "target"}};
const ColumnKind group_kind{"--group-column",
                            &DataOptions::group_column,
                            {"group", "groupid", "patient", "patientid", "subject", "subjectid",
                             "caseid", "lesionid", "video", "videoid"}};
const ColumnKind split_kind{
    "--split-column", &DataOptions::split_column, {"split", "subset", "set"}};

struct Columns {
  std::size_t path = 0;
  std::size_t label = 0;
  std::optional<std::size_t> group;
  std::optional<std::size_t> split;
  /// Null in a list that has none.
  const TableRow* header = nullptr;
  /// The position in the table of the first row of images.
  std::size_t first_row = 0;
};

/// "File name", "file_name" and "FileName" are one heading.
std::string plain(std::string_view heading) {
  std::string letters = lower_case(heading);
  std::erase_if(letters,
                [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

std::optional<std::size_t> find_column(const TableRow& row, const ColumnKind& kind,
                                       const DataOptions& options) {
  const std::string& chosen = options.*kind.chosen;
  for (const std::string& heading : chosen.empty() ? kind.headings : std::vector{plain(chosen)}) {
    const auto found = std::ranges::find(row.cells, heading, plain);
    if (found != row.cells.end()) return found - row.cells.begin();
  }
  return {};
}

/// As `find_column`, but a column that the user named must be there, and no heading twice.
std::optional<std::size_t> column_in(const Table& table, const TableRow& header,
                                     const ColumnKind& kind, const DataOptions& options) {
  const std::optional<std::size_t> column = find_column(header, kind, options);
  const std::string& chosen = options.*kind.chosen;
  if (!column && !chosen.empty()) find_name(header.cells, chosen, "column", table.place(header));
  if (column && std::ranges::count(header.cells, plain(header.cells[*column]), plain) > 1) {
    fail("{}: two columns are headed \"{}\". Rename one.", table.place(header),
         header.cells[*column]);
  }
  return column;
}

/// Two bare columns need no headings: the one with the file names is plain to see.
std::optional<Columns> find_bare_columns(const Table& table) {
  const auto first = std::ranges::find_if(table.rows, [](const TableRow& row) {
    return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_image_name);
  });
  if (first == table.rows.end() || first->cells.size() != 2) return {};
  const std::size_t path = is_image_name(first->cells[0]) ? 0 : 1;
  return Columns{.path = path,
                 .label = 1 - path,
                 .first_row = static_cast<std::size_t>(first - table.rows.begin())};
}

Columns find_columns(const Table& table, const DataOptions& options) {
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const TableRow& row = table.rows[i];
    if (!find_column(row, path_kind, options) || !find_column(row, label_kind, options)) continue;
    const auto column = [&](const ColumnKind& kind) {
      return column_in(table, row, kind, options);
    };
    return {*column(path_kind),
            *column(label_kind),
            column(group_kind),
            column(split_kind),
            &row,
            i + 1};
  }
  const TableRow& widest = *std::ranges::max_element(
      table.rows, {}, [](const TableRow& row) { return row.cells.size(); });
  for (const ColumnKind* kind : {&path_kind, &label_kind, &group_kind, &split_kind}) {
    column_in(table, widest, *kind, options);
  }
  if (const std::optional<Columns> bare = find_bare_columns(table)) return *bare;
  const ColumnKind& lacking = find_column(widest, path_kind, options) ? label_kind : path_kind;
  fail(R"({}: none of the columns {} is headed "{}". Rename one, or name it with {}.)",
       table.place(widest), name_some(widest.cells), lacking.headings[0], lacking.option);
}

void describe(const Table& table, const Columns& columns, const Monitor& monitor) {
  if (!columns.header) return;
  const std::vector<std::string>& headings = columns.header->cells;
  std::string line = fmt::format(R"({}: images from the column "{}", labels from "{}")", table.name,
                                 headings[columns.path], headings[columns.label]);
  if (columns.group) line += fmt::format(R"(, groups from "{}")", headings[*columns.group]);
  if (columns.split) line += fmt::format(R"(, the split from "{}")", headings[*columns.split]);
  monitor.note(line + '.');
}

/// A cell beyond the columns that all other rows fill comes from a separator within a name.
void check_width(const Table& table, const TableRow& row, const Columns& columns) {
  const std::size_t width = columns.header ? columns.header->cells.size() : 2;
  if (row.cells.size() <= width) return;
  fail(
      "{}: has {} cells, but the list has {} columns. Give every column a heading, and put a name "
      "that holds '{}' in quotation marks.",
      table.place(row), row.cells.size(), width, table.separator);
}

Sample sample_in(const Table& table, const TableRow& row, const Columns& columns) {
  Sample sample{.label = std::string(row.cell(columns.label))};
  if (columns.group) sample.group = row.cell(*columns.group);
  if (columns.split) {
    const std::optional<Part> part = part_named(row.cell(*columns.split));
    if (!part) {
      fail(R"({}: the column "{}" holds "{}". It takes train, val or test.)", table.place(row),
           columns.header->cells[*columns.split], row.cell(*columns.split));
    }
    sample.part = *part;
  }
  return sample;
}

}  // namespace

Listing read_label_list(const std::filesystem::path& path, const DataOptions& options,
                        const Monitor& monitor) {
  const Table table = read_table(path);
  const Columns columns = find_columns(table, options);
  describe(table, columns, monitor);

  Listing listing;
  std::vector<std::string> written_paths;
  std::vector<std::size_t> incomplete_rows;
  for (const TableRow& row : std::span(table.rows).subspan(columns.first_row)) {
    // Lists that were joined end to end repeat their header.
    if (columns.header && row.cells == columns.header->cells) continue;
    check_width(table, row, columns);
    if (row.cell(columns.path).empty() || row.cell(columns.label).empty()) {
      incomplete_rows.push_back(row.number);
      continue;
    }
    listing.samples.push_back(sample_in(table, row, columns));
    written_paths.emplace_back(row.cell(columns.path));
  }
  if (listing.samples.empty()) fail("{}: no row has both an image and a label.", table.name);
  if (!incomplete_rows.empty()) {
    monitor.warn(fmt::format("{}: left out {} without an image or a label, starting at row {}.",
                             table.name, counted(incomplete_rows.size(), "row"),
                             incomplete_rows[0]));
  }

  const auto ungrouped = std::ranges::count(listing.samples, "", &Sample::group);
  if (columns.group && ungrouped > 0) {
    monitor.warn(fmt::format(R"({}: "{}" is empty for {}, so each stands alone in the split.)",
                             table.name, columns.header->cells[*columns.group],
                             counted(ungrouped, "image")));
  }

  const std::vector<std::filesystem::path> files = locate_images(path, std::move(written_paths));
  for (std::size_t i = 0; i < files.size(); ++i) {
    listing.samples[i].source = file_source(files[i]);
    listing.samples[i].subfolder = files[i].parent_path().filename();
  }
  return listing;
}

}  // namespace cosen
