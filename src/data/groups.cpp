#include "data/groups.h"

#include <set>

#include "core/fail.h"
#include "data/naming.h"
#include "data/pattern.h"

namespace cosen {
namespace {

/// Fewer subfolders are more likely kinds or batches than patients, and make no five folds.
constexpr std::size_t fewest_likely_groups = 5;

std::string file_name(const Sample& sample) {
  return sample.source.name.substr(sample.source.name.rfind('/') + 1);
}

}  // namespace

void group_by(const std::string& rule, std::span<Sample> samples, const Monitor& monitor) {
  if (rule.empty()) return;
  if (rule == "none") {
    for (Sample& sample : samples) sample.group.clear();
    return;
  }
  const Pattern pattern(rule, "--group-by");
  std::vector<std::string> ungrouped;
  for (Sample& sample : samples) {
    sample.group =
        rule == "subfolder" ? sample.subfolder : pattern.find(file_name(sample)).value_or("");
    if (sample.group.empty()) ungrouped.push_back(sample.source.name);
  }
  if (ungrouped.size() == samples.size()) {
    fail(
        R"(--group-by {}: finds no group for any image, such as "{}". Give "subfolder" for folders )"
        "within the class folders, or a regular expression that matches the file names.",
        rule, ungrouped[0]);
  }
  if (!ungrouped.empty()) {
    monitor.warn(fmt::format("--group-by {} finds no group for {}, so each stands alone: {}.", rule,
                             counted(ungrouped.size(), "image"), name_some(ungrouped)));
  }
}

void group_by_likely_subfolders(std::span<Sample> samples, const Monitor& monitor) {
  std::set<std::string> in_training;
  for (const Sample& sample : samples) {
    if (sample.part == Part::train && !sample.subfolder.empty())
      in_training.insert(sample.subfolder);
  }
  if (in_training.size() < 2) return;
  if (in_training.size() < fewest_likely_groups) {
    monitor.note(
        "The class folders have subfolders. If each is one patient, part or burst, add "
        "--group-by subfolder.");
    return;
  }
  bool in_two_parts = false;
  for (Sample& sample : samples) {
    if (sample.part == Part::train) {
      sample.group = sample.subfolder;
    } else if (in_training.contains(sample.subfolder)) {
      in_two_parts = true;
    }
  }
  monitor.note(
      fmt::format("Each of the {} subfolders is kept in one split. If they are not "
                  "patients, parts or bursts, add --group-by none.",
                  in_training.size()));
  if (in_two_parts) {
    monitor.warn(
        "Training and held-out images lie in subfolders of the same name. If those are the "
        "same patient, part or burst, add --group-by subfolder.");
  }
}

}  // namespace cosen
