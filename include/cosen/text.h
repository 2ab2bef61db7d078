/// Results as text for a terminal. Each text ends with a line break.
#pragma once

#include <string>

#include "cosen/inspection.h"
#include "cosen/results.h"

namespace cosen {

/// The closing table: balanced accuracy and each class's recall, then the other figures.
/// Of many classes it lists the weakest.
std::string to_text(const Results& results);

/// A table for each measure and, for a few classes and methods, each class's recall.
std::string to_text(const Comparison& comparison);

/// Class counts as bars, image sizes, and each kind of problem with its first few cases.
std::string to_text(const Inspection& inspection);

}  // namespace cosen
