#include "report/html/mustache.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace cosen {
namespace {

std::string filled(const std::string& text, const View& view) {
  return fill_template({{"page", text}, {"part", "[{{name}}]"}}, "page", view);
}

TEST(Mustache, TextIsEscapedAndNeverReadAsATag) {
  EXPECT_EQ(filled("{{name}}", {{"name", "<a b=\"&\">{{name}}"}}),
            "&lt;a b=&quot;&amp;&quot;&gt;{{name}}");
}

TEST(Mustache, SectionRepeatsForEachItem) {
  EXPECT_EQ(filled("{{#list}}{{.}},{{/list}}", {{"list", List{"a", "b"}}}), "a,b,");
}

TEST(Mustache, FalseEmptyAndMissingValuesShowTheInvertedSection) {
  const std::string text = "{{#x}}yes{{/x}}{{^x}}no{{/x}}";
  EXPECT_EQ(filled(text, {{"x", false}}), "no");
  EXPECT_EQ(filled(text, {{"x", List{}}}), "no");
  EXPECT_EQ(filled(text, {}), "no");
  EXPECT_EQ(filled(text, {{"x", true}}), "yes");
}

TEST(Mustache, InnerNamesHideOuterOnesAlsoInOtherTemplates) {
  const View view{{"name", "outer"}, {"rows", List{View{{"name", "inner"}}, View{}}}};
  EXPECT_EQ(filled("{{#rows}}{{> part}}{{/rows}}", view), "[inner][outer]");
}

TEST(Mustache, SectionsOfOneNameNest) {
  EXPECT_EQ(filled("{{#x}}({{#x}}{{.}}{{/x}}){{/x}}", {{"x", List{"a", "b"}}}), "(ab)(ab)");
}

TEST(Mustache, UnclosedSectionIsAnError) { EXPECT_THROW(filled("{{#x}}", {}), std::logic_error); }

}  // namespace
}  // namespace cosen
