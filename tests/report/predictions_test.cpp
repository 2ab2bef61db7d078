#include "cosen/predictions.h"

#include <gtest/gtest.h>

#include <sstream>

namespace cosen {
namespace {

std::string written(PredictionFormat format, PredictionColumns columns,
                    const std::vector<Prediction>& predictions) {
  std::ostringstream out;
  PredictionWriter writer(out, format, std::vector<std::string>{"label", "a,b"}, columns);
  for (const Prediction& prediction : predictions) writer.write(prediction);
  return out.str();
}

std::string csv_row_of(const std::string& name) {
  const std::string text = written(PredictionFormat::csv, {}, {{name, name, 1}});
  return text.substr(text.find('\n') + 1);
}

std::vector<Prediction> one_read_and_one_not() {
  return {{"a.png", "a,b", 0.75, true, {0.25F, 0.75F}},
          {.name = "b.png", .problem = "it is empty"}};
}

TEST(PredictionCsv, StartsWithPathLabelAndConfidence) {
  EXPECT_EQ(written(PredictionFormat::csv, {}, one_read_and_one_not()),
            "path,label,confidence\na.png,\"a,b\",0.75\nb.png,,\n");
}

TEST(PredictionCsv, AddsColumnsAndLeavesThemEmptyForAnUnreadableFile) {
  EXPECT_EQ(written(PredictionFormat::csv, {true, true}, one_read_and_one_not()),
            "path,label,confidence,unsure,p_label,\"p_a,b\"\n"
            "a.png,\"a,b\",0.75,true,0.25,0.75\n"
            "b.png,,,,,\n");
}

TEST(PredictionCsv, KeepsFormulasFromRunningButLeavesNumbersAlone) {
  EXPECT_EQ(csv_row_of("=1+1"), "'=1+1,'=1+1,1\n");
  EXPECT_EQ(csv_row_of("@a"), "'@a,'@a,1\n");
  EXPECT_EQ(csv_row_of("-1+2"), "'-1+2,'-1+2,1\n");
  EXPECT_EQ(csv_row_of(" +a"), "' +a,' +a,1\n");
  EXPECT_EQ(csv_row_of("a;=1"), "\"a;=1\",\"a;=1\",1\n");
  EXPECT_EQ(csv_row_of("-1"), "-1,-1,1\n");
}

TEST(PredictionCsv, QuotesLineBreaksAndSpellsOutEscapes) {
  EXPECT_EQ(csv_row_of("a\"\n"), "\"a\"\"\n\",\"a\"\"\n\",1\n");
  EXPECT_EQ(csv_row_of("\x1b"), "\\x1b,\\x1b,1\n");
}

TEST(PredictionJsonl, GivesExactNames) {
  EXPECT_EQ(written(PredictionFormat::jsonl, {}, {{"=a\x1b.png", "=\"b\"", 0.5}}),
            R"({"path":"=a\u001b.png","label":"=\"b\"","confidence":0.5})"
            "\n");
}

TEST(PredictionJsonl, KeysProbabilitiesByClassAndSaysWhyAFileFailed) {
  EXPECT_EQ(written(PredictionFormat::jsonl, {true, true}, one_read_and_one_not()),
            R"({"path":"a.png","label":"a,b","confidence":0.75,"unsure":true,)"
            R"("probabilities":{"label":0.25,"a,b":0.75}})"
            "\n"
            R"({"path":"b.png","label":null,"confidence":null,"problem":"it is empty"})"
            "\n");
}

}  // namespace
}  // namespace cosen
