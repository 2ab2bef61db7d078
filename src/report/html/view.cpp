#include "report/html/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/html/templates.h"
#include "report/wording.h"

namespace cosen {

std::string render(const std::string& name, View view) {
  return fill_template(report_templates(), name, std::move(view));
}

Value unless_empty(const std::string& text) { return text.empty() ? Value(false) : Value(text); }

std::string coordinate(double value) { return fmt::format("{:.1f}", value); }

View estimate_view(const Estimate& estimate, bool is_cost, double left, double right) {
  const auto place = [&](double value) {
    const double share = ((std::isfinite(value) ? value : estimate.value) - left) / (right - left);
    return coordinate(std::isfinite(share) ? 100 * std::clamp(share, 0.0, 1.0) : 50);
  };
  return {{"value", figure(estimate.value, is_cost)},
          {"interval", unless_empty(interval(estimate, is_cost))},
          {"at", place(estimate.value)},
          {"from", place(estimate.low)},
          {"to", place(estimate.high)}};
}

}  // namespace cosen
