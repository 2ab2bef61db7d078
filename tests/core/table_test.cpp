#include "core/table.h"

#include "support/scratch.h"

namespace cosen {
namespace {

using Cells = std::vector<std::vector<std::string>>;

Table table_of(std::string_view text) {
  const Scratch scratch;
  return read_table(scratch.write("table.csv", text));
}

Cells cells_of(std::string_view text) {
  Cells cells;
  for (const TableRow& row : table_of(text).rows) cells.push_back(row.cells);
  return cells;
}

/// The number in the last cell of a file.
double last_number(std::string_view text) {
  const Table table = table_of(text);
  return parse_number(table.rows.back().cells.back(), table, "here");
}

TEST(Table, SpreadsheetsWaysOfSavingGiveTheSameCells) {
  for (const char* text : {"a,b\nc,d\n", "a,b\r\nc,d", "a,b\rc,d\r", "\uFEFFa;b\nc;d\n",
                           "a\tb\nc\td\n", "sep=|\r\na|b\r\nc|d\r\n", "\na,b,,\n,,,\n\nc,d,,\n",
                           "\"a\",\"b\"\n\"c\",\"d\"\n", " a , b\u00A0\nc,\" d \"\n"}) {
    EXPECT_EQ(cells_of(text), (Cells{{"a", "b"}, {"c", "d"}})) << text;
  }
}

TEST(Table, QuotedCellsKeepSeparatorsQuotesAndLineBreaks) {
  EXPECT_EQ(cells_of("\"a,b\",\"5\"\" pipe\",\"c\nd\"\n"), (Cells{{"a,b", "5\" pipe", "c\nd"}}));
}

TEST(Table, QuotedCellMayBeEmptyOrEndInAQuoteOrStandAmongSpaces) {
  EXPECT_EQ(cells_of(R"("", "a""" ,"""",b,)"), (Cells{{"", "a\"", "\"", "b"}}));
}

TEST(Table, QuotationMarkOutOfPlaceIsRefusedByRow) {
  for (const std::string cell : {R"(5" pipe)", R"(a"b")", R"("a"b)", R"("a" "b")", R"("a"")"}) {
    EXPECT_THAT([&] { table_of("a,b\nc," + cell); }, fails_with("row 2", "quotation mark")) << cell;
  }
}

TEST(Table, ApostropheThatGuardsAFormulaIsDropped) {
  EXPECT_EQ(cells_of("'=a,'b,'\n"), (Cells{{"=a", "'b", "'"}}));
}

TEST(Table, DecimalCommasAndRemarksDoNotMisleadAboutTheSeparator) {
  EXPECT_EQ(table_of("Costs, 2024\n;a;b\na;0,5;1,5\nb;2,5;0,5\n").separator, ';');
  EXPECT_EQ(table_of("path,remark\na,x; y; z\nb,x; y; z\n").separator, ',');
}

TEST(Table, RowsAreNumberedAsInASpreadsheet) {
  const Table table = table_of("title\r\n\r\n\"a\nb\",c\r\nd,e\r\n");
  EXPECT_EQ(table.rows[1].number, 3);
  EXPECT_THAT(table.place(table.rows[2]), testing::EndsWith("table.csv, row 4"));
}

TEST(Table, UnusableFileIsRefusedWithTheCause) {
  EXPECT_THAT([] { table_of("caf\xE9,1\n"); }, fails_with("table.csv", "UTF-8"));
  EXPECT_THAT([] { table_of("a,b\nc,\"d\ne,f\n"); }, fails_with("row 2", "quotation mark"));
  EXPECT_THAT([] { table_of(""); }, fails_with("is empty"));
}

TEST(Numbers, EitherDecimalMarkIsRead) {
  EXPECT_EQ(last_number("a;1,5"), 1.5);
  EXPECT_EQ(last_number("a;0,125"), 0.125);
  EXPECT_EQ(last_number("a;-1.5"), -1.5);
  EXPECT_EQ(last_number("a;2,5E+03"), 2500);
  EXPECT_EQ(last_number("a;1.234,5"), 1234.5);
  EXPECT_EQ(last_number("a;1,234.5"), 1234.5);
  EXPECT_EQ(last_number("a;1.000.000"), 1e6);
  EXPECT_EQ(last_number("a;1\u00A0234,5"), 1234.5);
  EXPECT_EQ(last_number("a;1\u202F000 000"), 1e6);
}

TEST(Numbers, OtherNumbersSettleWhatAMarkBeforeThreeDigitsMeans) {
  EXPECT_EQ(last_number("0,5;1,250"), 1.25);
  EXPECT_EQ(last_number("0,5;1.250"), 1250);
  EXPECT_EQ(last_number("0.5,\"1,250\""), 1250);
  EXPECT_EQ(last_number("a,1.250"), 1.25);
  EXPECT_THAT([] { last_number("a;1.250"); }, fails_with("here: \"1.250\" could be 1.25 or 1250"));
}

TEST(Numbers, WhatIsNoFiniteNumberIsRefused) {
  for (const std::string text :
       {"nan", "inf", "1e999", "12 euros", "1,2,3", "1 5", "1,234 567", "--1", "5%", "."}) {
    EXPECT_THAT([&] { last_number("a;" + text); }, fails_with(text, "not a number"));
  }
}

}  // namespace
}  // namespace cosen
