#include "report/html/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

namespace cosen {
namespace {

using Scale = Axis::Scale;
using Style = Series::Style;

/// The plot's edges within the 360 x 250 drawing of chart.html.
constexpr double plot_left = 56;
constexpr double plot_right = 342;
constexpr double plot_top = 10;
constexpr double plot_bottom = 208;
constexpr double most_steps = 5;

/// Paths that start from a point's centre: circle, square, triangle and diamond.
constexpr std::array<std::string_view, 4> markers = {
    "m-3 0a3 3 0 106 0a3 3 0 10-6 0", "m-2.6-2.6h5.2v5.2h-5.2z", "m0-3.6l3.4 6h-6.8z",
    "m0-3.6l3.6 3.6-3.6 3.6-3.6-3.6z"};
constexpr std::string_view ring_marker = "m-6 0a6 6 0 1012 0a6 6 0 10-12 0";
constexpr std::string_view speck_marker = "h.1";
/// As in style.css.
constexpr std::size_t colours = 5;

/// The least of 1, 2, 5, 10, 20 and so on that reaches `least`.
double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// Turns the values on one axis into positions in the drawing.
class Ruler {
 public:
  Ruler(Scale scale, std::span<const Series> all, double Point::* axis, double start, double end)
      : scale_(scale), start_(start), end_(end) {
    if (scale == Scale::count || scale == Scale::share) low_ = high_ = 0;
    for (const Series& series : all) {
      for (const Point& point : series.points) {
        low_ = std::min(low_, stretched(point.*axis));
        high_ = std::max(high_, stretched(point.*axis));
      }
    }
    if (high_ == low_) high_ += 1;
    if (scale == Scale::unmarked) return;
    step_ = round_step((high_ - low_) / most_steps);
    if (scale == Scale::count || scale == Scale::logarithmic) step_ = std::max(step_, 1.0);
    low_ = std::floor(low_ / step_) * step_;
    high_ = std::ceil(high_ / step_) * step_;
  }

  std::string place(double value) const { return place_stretched(stretched(value)); }

  List ticks() const {
    List ticks;
    if (scale_ == Scale::unmarked) return ticks;
    for (int i = 0; i <= std::lround((high_ - low_) / step_); ++i) {
      const double value = low_ + i * step_;
      ticks.emplace_back(View{{"at", place_stretched(value)}, {"label", label(value)}});
    }
    return ticks;
  }

 private:
  double stretched(double value) const {
    return scale_ == Scale::logarithmic ? std::log10(value) : value;
  }

  std::string place_stretched(double value) const {
    return coordinate(std::lerp(start_, end_, (value - low_) / (high_ - low_)));
  }

  std::string label(double value) const {
    if (scale_ == Scale::share) return fmt::format("{:g}%", 100 * value);
    return fmt::format("{:g}", scale_ == Scale::logarithmic ? std::pow(10.0, value) : value);
  }

  Scale scale_;
  double start_;
  double end_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  double step_ = 1;
};

bool can_show(const Axis& axis, double value) {
  return std::isfinite(value) && (axis.scale != Scale::logarithmic || value > 0);
}

/// `look` counts the coloured series before this one.
View series_view(const Series& series, std::size_t look, const Ruler& x, const Ruler& y) {
  std::string style = fmt::format("colour{}", look % colours);
  std::string_view marker = markers[look % markers.size()];
  if (series.style == Style::ring) std::tie(style, marker) = std::pair("ring", ring_marker);
  if (series.style == Style::guide) std::tie(style, marker) = std::pair("guide", "");
  if (series.style == Style::backdrop)
    std::tie(style, marker) = std::pair("backdrop", speck_marker);

  const bool joined = series.style == Style::line || series.style == Style::guide;
  std::string line;
  std::string marks;
  for (const Point& point : series.points) {
    const std::string place = x.place(point.x) + ' ' + y.place(point.y);
    if (joined) line += (line.empty() ? 'M' : 'L') + place;
    if (!joined || &point == &series.points.back()) marks += fmt::format("M{}{}", place, marker);
  }
  return {{"name", unless_empty(series.name)},
          {"style", style},
          {"marker", std::string(marker)},
          {"line", unless_empty(line)},
          {"marks", marks}};
}

}  // namespace

Value chart_view(const Axis& x, const Axis& y, std::vector<Series> series) {
  for (Series& one : series) {
    std::erase_if(one.points, [&](Point p) { return !can_show(x, p.x) || !can_show(y, p.y); });
  }
  std::erase_if(series, [](const Series& one) { return one.points.empty(); });
  if (series.empty()) return false;

  const Ruler across(x.scale, series, &Point::x, plot_left, plot_right);
  const Ruler upward(y.scale, series, &Point::y, plot_bottom, plot_top);
  List views;
  std::size_t look = 0;
  for (const Series& one : series) {
    views.emplace_back(series_view(one, look, across, upward));
    if (one.style == Style::line || one.style == Style::dots) ++look;
  }
  return View{{"x_title", x.title},        {"y_title", y.title},
              {"x_ticks", across.ticks()}, {"y_ticks", upward.ticks()},
              {"series", views},           {"marked", x.scale != Scale::unmarked}};
}

}  // namespace cosen
