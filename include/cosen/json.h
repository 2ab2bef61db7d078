/// Results as JSON. docs/report.md lists the fields. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>

#include "cosen/inspection.h"
#include "cosen/results.h"

namespace cosen {

/// The content of `metrics.json`.
std::string to_json(const Results& results);
std::string to_json(const Comparison& comparison);
std::string to_json(const Inspection& inspection);

/// `text` as a JSON string, quotes included.
std::string json_string(std::string_view text);

}  // namespace cosen
