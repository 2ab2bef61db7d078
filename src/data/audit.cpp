#include "data/audit.h"

#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "data/naming.h"

namespace cosen {
namespace {

/// Measured on fewer, a recall's 95% interval can span more than half of the scale.
constexpr std::size_t fewest_to_measure = 10;

std::vector<Inspection::Class> count_classes(const Dataset& data) {
  const auto counts = [&](Part part) {
    return count_labels(select(data.labels, data.in(part)), data.class_names.size());
  };
  const std::vector<int> train = counts(Part::train);
  const std::vector<int> validation = counts(Part::validation);
  const std::vector<int> test = counts(Part::test);
  std::vector<Inspection::Class> classes;
  classes.reserve(data.class_names.size());
  for (std::size_t c = 0; c < data.class_names.size(); ++c) {
    classes.push_back(
        {data.class_names[c], train[c], validation[c], test[c], c < data.trained_classes});
  }
  return classes;
}

double imbalance_of(const std::vector<Inspection::Class>& classes) {
  std::set<double> sizes;
  for (const Inspection::Class& entry : classes) {
    if (entry.train > 0) sizes.insert(entry.train);
  }
  return sizes.empty() ? 1 : *sizes.rbegin() / *sizes.begin();
}

std::vector<Inspection::Size> count_sizes(const Images& images) {
  std::map<std::pair<int, int>, int> counts;
  for (std::size_t i = 0; i < images.size(); ++i) {
    ++counts[{images.original_size(i).width, images.original_size(i).height}];
  }
  std::vector<Inspection::Size> sizes;
  sizes.reserve(counts.size());
  for (const auto& [size, count] : counts) sizes.push_back({size.first, size.second, count});
  std::ranges::sort(sizes, std::greater(), [](const Inspection::Size& size) {
    return std::tuple(size.images, size.width, size.height);
  });
  return sizes;
}

void sort_copies(const Dataset& data, Inspection& inspection) {
  for (const Indices& set : data.copies) {
    Inspection::Copies copies{.names = select(data.names, set)};
    for (const std::size_t image : set)
      copies.labels.push_back(data.class_names[data.labels[image]]);
    const bool agree = std::ranges::count(copies.labels, copies.labels[0]) == std::ssize(set);
    (agree ? inspection.duplicates : inspection.conflicts).push_back(std::move(copies));
  }
}

void find_gaps(const Dataset& data, Inspection& inspection) {
  const bool has_validation = !data.in(Part::validation).empty();
  const bool has_test = !data.in(Part::test).empty();
  // The images of one group are too much alike to count as more than one.
  std::vector<std::set<int>> to_measure_on(data.class_names.size());
  for (const std::size_t image : data.in(has_test ? Part::test : Part::train)) {
    to_measure_on[data.labels[image]].insert(data.groups[image]);
  }
  for (std::size_t c = 0; c < inspection.classes.size(); ++c) {
    const Inspection::Class& entry = inspection.classes[c];
    const auto list_if = [&](bool condition, std::vector<std::string>& list) {
      if (condition) list.push_back(entry.name);
    };
    if (!entry.trained) {
      (entry.total() == 0 ? inspection.empty_classes : inspection.untrained_classes)
          .push_back(entry.name);
      continue;
    }
    list_if(has_validation && entry.validation == 0, inspection.missing_from_validation);
    list_if(has_test && entry.test == 0, inspection.missing_from_test);
    list_if(!to_measure_on[c].empty() && to_measure_on[c].size() < fewest_to_measure,
            inspection.too_small);
  }
}

std::vector<std::string> find_named_alike(const std::vector<std::string>& names) {
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& name : names) {
    g_autofree char* folded = g_utf8_casefold(name.c_str(), -1);
    g_autofree char* normal = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
    std::string plain = g_strstrip(normal);
    if (plain.ends_with(".0") || plain.ends_with('.')) plain.erase(plain.rfind('.'));
    spellings[plain].push_back(name);
  }
  std::vector<std::string> alike;
  for (const auto& [normal, group] : spellings) {
    if (group.size() > 1) alike.insert(alike.end(), group.begin(), group.end());
  }
  return alike;
}

/// They name no file, since they also go into reports that must keep file names private.
std::vector<std::string> findings_of(const Inspection& inspection) {
  std::vector<std::string> findings;
  const auto count = [&](std::string_view verb, const auto& images, std::string_view which) {
    if (images.empty()) return;
    findings.push_back(fmt::format("{} {} {}.", verb, counted(images.size(), "image"), which));
  };
  count("Left out", inspection.unreadable, "that could not be read");
  count("Left out", inspection.leaks,
        "with a copy or a member of the same group among the held-out images");
  count("Found", inspection.conflicts, "with a copy under another label");
  count("Found", inspection.duplicates, "with a duplicate");

  const auto say = [&](std::string_view what, const std::vector<std::string>& classes) {
    if (!classes.empty()) findings.push_back(fmt::format("{}: {}.", what, name_some(classes)));
  };
  say("Kept as separate classes, though named alike", inspection.named_alike);
  say("No usable images, so left out", inspection.empty_classes);
  say("No training images, so never predicted", inspection.untrained_classes);
  say("Missing from the validation images", inspection.missing_from_validation);
  say("Missing from the test images, so not measured", inspection.missing_from_test);
  say(fmt::format("Too small to measure well, with fewer than {} independent images to test on",
                  fewest_to_measure),
      inspection.too_small);
  return findings;
}

}  // namespace

Inspection audit(const Dataset& data) {
  Inspection inspection{.classes = count_classes(data),
                        .sizes = count_sizes(data.images),
                        .unreadable = data.unreadable,
                        .leaks = data.leaks,
                        .named_alike = find_named_alike(data.class_names)};
  inspection.imbalance = imbalance_of(inspection.classes);
  sort_copies(data, inspection);
  find_gaps(data, inspection);
  inspection.findings = findings_of(inspection);
  return inspection;
}

}  // namespace cosen
