/// Results as one web page that needs no script, no other file and no network.
#pragma once

#include <string>

#include "cosen/results.h"

namespace cosen {

/// The content of `report.html`.
std::string to_html(const Results& results);
std::string to_html(const Comparison& comparison);

}  // namespace cosen
