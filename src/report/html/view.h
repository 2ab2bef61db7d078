/// A page is a tree of ready-made text, which the files in `templates` arrange.
///
/// Users' text reaches a page only through a `{{name}}` tag, which escapes it: there is no raw
/// tag, and no code writes markup.
#pragma once

#include <string>

#include "cosen/metrics.h"
#include "report/html/mustache.h"

namespace cosen {

/// Fills the template file `name`.
std::string render(const std::string& name, View view);

/// The view of each of `items`.
List each(const auto& items, const auto& view_of) {
  List list;
  list.reserve(items.size());
  for (const auto& item : items) list.emplace_back(view_of(item));
  return list;
}

/// `text`, or `false` if it is empty.
Value unless_empty(const std::string& text);

/// A position in a drawing.
std::string coordinate(double value);

/// For estimate.html: a figure and its interval, in words and on a track from `left` to `right`.
View estimate_view(const Estimate& estimate, bool is_cost = false, double left = 0,
                   double right = 1);

}  // namespace cosen
