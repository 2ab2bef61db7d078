#include "report/html/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cosen/printable.h"
#include "report/html/templates.h"
#include "report/wording.h"

namespace cosen {

std::string render(const std::string& name, View view) {
  const auto templates = report_templates();
  view.insert(templates.begin(), templates.end());
  kainjow::mustache::mustache page(templates.at(name));
  page.set_custom_escape(
      [](const std::string& text) { return kainjow::mustache::html_escape(printable(text)); });
  std::string html = page.render(view);
  if (!page.is_valid()) throw std::logic_error(fmt::format("{}: {}", name, page.error_message()));
  return html;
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
