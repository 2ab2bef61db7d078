/// The parts of the pages. Each fills the template of its name, and is `false` when the results
/// hold nothing for it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cosen/results.h"
#include "report/class_rows.h"
#include "report/html/view.h"

namespace cosen {

Value summary_section(const Results& results, const std::vector<ClassRow>& classes);
Value classes_section(const Results& results, const std::vector<ClassRow>& classes);
Value confusions_section(const Results& results, const std::vector<ClassRow>& classes);
Value costs_section(const Results& results, const std::vector<ClassRow>& classes);
Value trade_section(const Results& results);
Value training_section(const Results& results);
Value calibration_section(const Results& results);
Value gallery_section(const Results& results);

/// For examples.html: the first of `examples` with a picture, at most `most`.
List examples_view(std::span<const Example> examples, std::span<const std::string> classes,
                   std::size_t most);

/// For findings.html.
Value findings_view(const std::vector<std::string>& findings);

/// For repeat.html.
View repeat_view(const Provenance& provenance);

/// A long table as its first rows, the rest folded away, and a count of any past the page's room.
View folded_rows(std::size_t count, const std::function<View(std::size_t)>& row);

}  // namespace cosen
