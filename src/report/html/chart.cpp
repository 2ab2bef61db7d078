#include "report/html/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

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

/// As in style.css.
constexpr std::size_t colours = 5;
constexpr double marker_radius = 3;
/// A map is shown at twice the size of a chart, and is crowded.
constexpr double map_marker_radius = 1.6;

/// A path from a point's centre: by turns a circle, a square, a triangle and a diamond.
std::string marker_path(std::size_t look, double radius) {
  constexpr std::array<std::string_view, 4> shapes = {
      "m-{0:g} 0a{0:g} {0:g} 0 1 0 {1:g} 0a{0:g} {0:g} 0 1 0-{1:g} 0",
      "m-{0:g}-{0:g}h{1:g}v{1:g}h-{1:g}z", "m0-{0:g}l{0:g} {1:g}h-{1:g}z",
      "m0-{0:g}l{0:g} {0:g}-{0:g} {0:g}-{0:g}-{0:g}z"};
  constexpr std::array scales_to_even_weight = {1.0, 0.9, 1.1, 1.25};
  radius *= scales_to_even_weight[look % shapes.size()];
  return fmt::format(fmt::runtime(shapes[look % shapes.size()]), radius, 2 * radius);
}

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
    if (high_ == low_) high_ += high_ == 0 ? 1 : std::abs(high_);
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

/// A series' class in style.css, and its marker.
struct Appearance {
  std::string style;
  std::string marker;
};

/// `look` counts the coloured series before this one.
Appearance appearance(Style style, std::size_t look, double radius) {
  if (style == Style::ring) return {"ring", marker_path(0, 2 * radius)};
  if (style == Style::guide) return {"guide", ""};
  if (style == Style::backdrop) return {"backdrop", marker_path(0, 0.7 * radius)};
  return {fmt::format("colour{}", look % colours), marker_path(look, radius)};
}

View series_view(const Series& series, std::size_t look, double radius, const Ruler& x,
                 const Ruler& y) {
  const auto [style, marker] = appearance(series.style, look, radius);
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
          {"marker", appearance(series.style, look, marker_radius).marker},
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
  const bool marked = x.scale != Scale::unmarked;
  List views;
  std::size_t look = 0;
  for (const Series& one : series) {
    views.emplace_back(
        series_view(one, look, marked ? marker_radius : map_marker_radius, across, upward));
    if (one.style == Style::line || one.style == Style::dots) ++look;
  }
  return View{{"x_title", x.title},        {"y_title", y.title}, {"x_ticks", across.ticks()},
              {"y_ticks", upward.ticks()}, {"series", views},    {"marked", marked}};
}

}  // namespace cosen
