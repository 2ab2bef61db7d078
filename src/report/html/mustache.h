/// The part of Mustache that the pages use.
///
/// cosen builds from Debian 12 alone or from conda-forge alone, and no template library was found
/// in both: Debian has Kainjow Mustache, mstch and ctemplate, and conda-forge has inja.
///
///     {{name}}                 The text, escaped. {{.}} is the value of the section around it
///     {{#name}}...{{/name}}    Once for each item of a list; else once, unless the value is false
///     {{^name}}...{{/name}}    Once, where the above gives nothing
///     {{> file}}               Another template
///
/// A name is sought in the innermost section first. One that is found nowhere is false.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace cosen {

struct Value;
using View = std::map<std::string, Value>;
using List = std::vector<Value>;

/// Text, a `View`, a `List`, or `false` to leave a part of the page out.
struct Value {
  Value(bool shown = false) : content(shown) {}
  Value(const char* text) : content(std::string(text)) {}
  Value(std::string text) : content(std::move(text)) {}
  Value(View view) : content(std::move(view)) {}
  Value(List list) : content(std::move(list)) {}

  bool is_false() const {
    return std::holds_alternative<bool>(content) && !std::get<bool>(content);
  }

  std::variant<bool, std::string, View, List> content;
};

/// Fills the template `name`, which is one of `templates`.
std::string fill_template(const std::map<std::string, std::string>& templates,
                          const std::string& name, const Value& view);

}  // namespace cosen
