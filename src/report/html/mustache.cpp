#include "report/html/mustache.h"

#include <fmt/format.h>
#include <glib.h>

#include <span>
#include <stdexcept>
#include <string_view>

#include "cosen/printable.h"

namespace cosen {
namespace {

/// The sections that a tag stands in, from the innermost outwards.
struct Scope {
  const Value& value;
  const Scope* outer = nullptr;

  const Value& find(std::string_view name) const {
    static const Value missing;
    if (name == ".") return value;
    if (const auto* view = std::get_if<View>(&value.content)) {
      if (const auto found = view->find(std::string(name)); found != view->end())
        return found->second;
    }
    return outer ? outer->find(name) : missing;
  }
};

/// The values that a section is filled with.
std::span<const Value> items_of(const Value& value) {
  if (const auto* list = std::get_if<List>(&value.content)) return *list;
  return {&value, value.is_false() ? 0U : 1U};
}

/// Takes what comes before `mark` off `text`, and the mark too.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos)
    throw std::logic_error(fmt::format("A template lacks {}", mark));
  const std::string_view taken = text.substr(0, at);
  text.remove_prefix(at + mark.size());
  return taken;
}

/// Takes the rest of an opened section off `text`, and returns it without its closing tag.
std::string_view take_section(std::string_view& text) {
  const char* begin = text.data();
  const char* end = begin;
  for (int depth = 1; depth > 0;) {
    const std::string_view before = take_until(text, "{{");
    end = before.data() + before.size();
    const std::string_view tag = take_until(text, "}}");
    if (tag.starts_with('#') || tag.starts_with('^')) ++depth;
    if (tag.starts_with('/')) --depth;
  }
  return {begin, end};
}

struct Page {
  const std::map<std::string, std::string>& templates;
  std::string html;

  void fill(std::string_view text, const Scope& scope) {
    while (text.contains("{{")) {
      html += take_until(text, "{{");
      const std::string_view tag = take_until(text, "}}");
      if (tag.starts_with("> ")) {
        fill(templates.at(std::string(tag.substr(2))), scope);
      } else if (tag.starts_with('#')) {
        const std::string_view section = take_section(text);
        for (const Value& item : items_of(scope.find(tag.substr(1)))) fill(section, {item, &scope});
      } else if (tag.starts_with('^')) {
        const std::string_view section = take_section(text);
        if (items_of(scope.find(tag.substr(1))).empty()) fill(section, scope);
      } else if (const auto* words = std::get_if<std::string>(&scope.find(tag).content)) {
        g_autofree char* escaped = g_markup_escape_text(printable(*words).c_str(), -1);
        html += escaped;
      }
    }
    html += text;
  }
};

}  // namespace

std::string fill_template(const std::map<std::string, std::string>& templates,
                          const std::string& name, const Value& view) {
  Page page{templates};
  page.fill(templates.at(name), {view});
  return std::move(page.html);
}

}  // namespace cosen
