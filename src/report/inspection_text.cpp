#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "cosen/printable.h"
#include "cosen/text.h"
#include "report/class_rows.h"
#include "report/text_table.h"
#include "report/wording.h"

namespace cosen {
namespace {

/// Of a long list of classes, this many of the largest and as many of the smallest are shown.
constexpr std::size_t classes_at_each_end = 15;
/// Enough cases to see a pattern. The JSON form has them all.
constexpr std::size_t most_cases = 10;
constexpr std::size_t most_names_in_a_line = 4;
constexpr int count_bar_columns = 30;

std::string class_bars(std::vector<Inspection::Class> classes) {
  using Class = Inspection::Class;
  if (classes.empty()) return {};
  std::ranges::sort(classes, {}, [](const Class& row) {
    return std::pair(-row.total(), std::string_view(row.name));
  });
  const bool validation = std::ranges::any_of(classes, std::identity(), &Class::validation);
  const bool test = std::ranges::any_of(classes, std::identity(), &Class::test);
  const double largest = std::max(classes.front().total(), 1);

  TextTable table("<>>><");
  table.add({"class", validation || test ? "train" : "images", validation ? "val" : "",
             test ? "test" : ""});
  const auto add = [&](std::span<const Class> rows) {
    for (const Class& row : rows) {
      table.add({row.name, grouped(row.train), validation ? grouped(row.validation) : "",
                 test ? grouped(row.test) : "",
                 text_bar(row.total() / largest, count_bar_columns)});
    }
  };
  if (classes.size() <= 2 * classes_at_each_end + 1) {
    add(classes);
  } else {
    add(std::span(classes).first(classes_at_each_end));
    table.add({fmt::format("… {} more", grouped(classes.size() - 2 * classes_at_each_end))});
    add(std::span(classes).last(classes_at_each_end));
  }
  return table.text();
}

/// The first few of `items` in one line, each put into words by `describe`.
template <typename Item>
std::string some_of(const std::vector<Item>& items, const auto& describe) {
  std::vector<std::string> shown;
  for (const Item& item : first(items, most_names_in_a_line)) shown.push_back(describe(item));
  const std::size_t rest = items.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     rest == 0 ? "" : fmt::format(" and {} more", grouped(rest)));
}

/// A titled list of the first few `items`, or nothing if there are none.
template <typename Item, typename Describe = std::identity>
std::string cases(std::string_view title, const std::vector<Item>& items, Describe describe = {}) {
  if (items.empty()) return {};
  std::string text = fmt::format("\n{} ({})\n", title, grouped(items.size()));
  for (const Item& item : first(items, most_cases)) {
    text += fmt::format("  {}\n", printable(describe(item)));
  }
  if (items.size() > most_cases)
    text += fmt::format("  … {} more\n", grouped(items.size() - most_cases));
  return text;
}

std::string describe_size(const Inspection::Size& size) {
  return fmt::format("{}x{} ({})", size.width, size.height, grouped(size.images));
}

std::string describe_unreadable(const Inspection::Unreadable& file) {
  return fmt::format("{}: {}", file.name, file.reason);
}

std::string describe_duplicates(const Inspection::Copies& copies) {
  return some_of(copies.names, std::identity());
}

std::string describe_conflict(const Inspection::Copies& copies) {
  std::vector<std::string> labelled;
  labelled.reserve(copies.names.size());
  for (std::size_t i = 0; i < copies.names.size(); ++i) {
    labelled.push_back(fmt::format("{} ({})", copies.names[i], copies.labels[i]));
  }
  return some_of(labelled, std::identity());
}

std::string describe_leak(const Inspection::Leak& leak) {
  return fmt::format("{} is {} {}", leak.name, leak.copy ? "a copy of" : "in one group with",
                     leak.held_out);
}

}  // namespace

std::string to_text(const Inspection& inspection) {
  std::int64_t images = 0;
  for (const Inspection::Class& row : inspection.classes) images += row.total();
  std::string text = fmt::format("{} in {}, imbalance {:.1f} to 1\n", counted(images, "image"),
                                 counted(inspection.classes.size(), "class"), inspection.imbalance);
  if (!inspection.sizes.empty())
    text += fmt::format("Sizes: {}\n", some_of(inspection.sizes, describe_size));
  text += '\n' + class_bars(inspection.classes);

  std::string problems = cases("Unreadable files", inspection.unreadable, describe_unreadable);
  problems += cases("Pictures with copies", inspection.duplicates, describe_duplicates);
  problems += cases("Pictures with conflicting labels", inspection.conflicts, describe_conflict);
  problems += cases("Leaks between splits", inspection.leaks, describe_leak);
  problems += cases("Empty classes", inspection.empty_classes);
  problems += cases("Classes without training images", inspection.untrained_classes);
  problems += cases("Classes missing from validation", inspection.missing_from_validation);
  problems += cases("Classes missing from the test set", inspection.missing_from_test);
  problems += cases("Classes too small to measure", inspection.too_small);
  problems += cases("Classes named alike", inspection.named_alike);
  problems += cases("Findings", inspection.findings);
  return text + (problems.empty() ? "\nNo problems found.\n" : problems);
}

}  // namespace cosen
