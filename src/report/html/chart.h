/// Line and scatter charts, small enough that their text stays readable on a phone.
#pragma once

#include <string>
#include <vector>

#include "report/html/view.h"

namespace cosen {

struct Point {
  double x = 0;
  double y = 0;
};

/// An axis covers its points, from one round value to another.
struct Axis {
  enum class Scale {
    number,
    count,        ///< From zero, with whole numbers as ticks.
    share,        ///< From zero, in percent.
    logarithmic,  ///< Points at or below zero are left out.
    unmarked,     ///< For directions that mean nothing.
  };
  std::string title;
  Scale scale = Scale::number;
};

struct Series {
  enum class Style {
    line,
    dots,
    ring,      ///< Singles out a point.
    guide,     ///< A grey, dashed line to compare with.
    backdrop,  ///< Small grey dots.
  };
  /// For the legend, which leaves out a series without one.
  std::string name;
  Style style = Style::line;
  std::vector<Point> points;
};

/// How many series can be told apart. Each has its own pair of colour and marker.
inline constexpr std::size_t most_series = 10;

/// For chart.html, or `false` if there is no point to draw. Later series lie on top.
Value chart_view(const Axis& x, const Axis& y, std::vector<Series> series);

}  // namespace cosen
