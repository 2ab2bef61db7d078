#pragma once

#include <array>
#include <string>
#include <vector>

#include "data/listing.h"
#include "support/scratch.h"

namespace cosen {

/// Lists data from a scratch folder, and keeps the warnings.
class Listed : public testing::Test {
 protected:
  /// Makes empty files, which is enough, since listing opens no image.
  void touch(const std::vector<std::string>& names) const {
    for (const std::string& name : names) scratch.write(name, "");
  }

  Listing list(const std::string& name = "") {
    return list_data(scratch / name, options,
                     {.warn = [&](std::string_view line) { (warnings += line) += '\n'; }});
  }

  /// Each sample as "name label part", then its group if it has one.
  std::vector<std::string> lines(const std::string& name = "") {
    constexpr std::array part_names{"leaked", "train", "val", "test"};
    std::vector<std::string> result;
    for (const Sample& sample : list(name).samples) {
      result.push_back(within_scratch(sample.source) + ' ' + sample.label + ' ' +
                       part_names.at(static_cast<int>(sample.part)) +
                       (sample.group.empty() ? "" : ' ' + sample.group));
    }
    return result;
  }

  std::string within_scratch(const ImageSource& source) const {
    return source.name.substr(scratch.root().native().size() + 1);
  }

  Scratch scratch;
  DataOptions options;
  std::string warnings;
};

}  // namespace cosen
