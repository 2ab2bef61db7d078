/// How figures are put into words, the same in the terminal and on the page.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/words.h"
#include "cosen/results.h"

namespace cosen {

/// "87.3%", or "–" for NaN. A share just off 0 or 1 gets the digits that show it: "99.97%".
std::string percent(double share);

/// A percentage, or a cost such as "0.412".
std::string figure(double value, bool is_cost);

/// "85.1% to 89.0%". Empty if the estimate has no interval.
std::string interval(const Estimate& estimate, bool is_cost = false);

/// "+1.2 (-0.4 to +2.8)", in percentage points unless it is a cost.
std::string difference(const Estimate& estimate, bool is_cost);

/// "42 s", "3 min 05 s", "2 h 10 min"
std::string duration(double seconds);

std::string capitalised(std::string text);

/// A sentence that says which images the figures come from.
std::string measured_on(Source source, int images);

/// Why a class has no recall.
std::string why_not_measured(const ClassMetrics& metrics);

/// Whether the measured recall reaches the floor.
bool is_met(const FloorMetrics& floor);

/// What follows a class's name: "recall 96.1% (93.0% to 98.2%) meets the floor of 95.0%".
std::string floor_outcome(const FloorMetrics& floor);

/// What it buys to look at the unsure images. Empty if there are none.
std::string review_outcome(const Metrics& metrics);

/// "reference", "within noise", "needs more seeds", "better" or "worse".
std::string verdict(const Standing& standing, const Measure& measure);

/// The figures that hold for all classes together, by name, balanced accuracy first.
std::vector<Headline> overall_figures(const Metrics& metrics);

}  // namespace cosen
