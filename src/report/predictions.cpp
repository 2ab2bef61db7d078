#include "cosen/predictions.h"

#include <fmt/format.h>

#include <cmath>
#include <ostream>
#include <string_view>

#include "cosen/json.h"
#include "cosen/printable.h"

namespace cosen {
namespace {

/// A sign before digits alone, as in the common label "-1", makes a number and not a formula.
bool looks_like_formula(std::string_view cell) {
  const std::size_t start = cell.find_first_not_of(" \t\n");
  if (start == std::string_view::npos) return false;
  cell.remove_prefix(start);
  if (cell.starts_with('=') || cell.starts_with('@')) return true;
  const bool is_signed = cell.starts_with('+') || cell.starts_with('-');
  return is_signed && cell.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text, U"\t\n");
  if (looks_like_formula(cell)) cell.insert(0, "'");
  // Spreadsheets in many countries split at semicolons too.
  if (cell.find_first_of(",;\"\t\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

/// Six digits are all that a probability in single precision has.
std::string probability(double value, std::string_view if_unknown) {
  return std::isfinite(value) ? fmt::format("{:.6g}", value) : std::string(if_unknown);
}

}  // namespace

PredictionWriter::PredictionWriter(std::ostream& stream, PredictionFormat format,
                                   std::span<const std::string> classes, PredictionColumns columns)
    : stream_(stream), format_(format), columns_(columns) {
  const bool is_csv = format == PredictionFormat::csv;
  if (columns.probabilities) {
    // The prefix keeps a class named "label" apart from that column.
    for (const std::string& name : classes) {
      keys_.push_back(is_csv ? csv_cell("p_" + name) : json_string(name));
    }
  }
  if (!is_csv) return;
  stream_ << "path,label,confidence" << (columns.unsure ? ",unsure" : "");
  for (const std::string& key : keys_) stream_ << ',' << key;
  stream_ << '\n';
}

void PredictionWriter::write(const Prediction& prediction) {
  stream_ << (format_ == PredictionFormat::csv ? csv_row(prediction) : json_row(prediction))
          << '\n';
}

std::string PredictionWriter::csv_row(const Prediction& prediction) const {
  std::string row = csv_cell(prediction.name);
  if (!prediction.problem.empty()) {
    return row + std::string((columns_.unsure ? 3 : 2) + keys_.size(), ',');
  }
  row += fmt::format(",{},{}", csv_cell(prediction.label), probability(prediction.confidence, ""));
  if (columns_.unsure) row += fmt::format(",{}", prediction.unsure);
  for (std::size_t c = 0; c < keys_.size(); ++c) {
    row += ',' + probability(prediction.probabilities.at(c), "");
  }
  return row;
}

std::string PredictionWriter::json_row(const Prediction& prediction) const {
  const std::string path = json_string(prediction.name);
  if (!prediction.problem.empty()) {
    return fmt::format(R"({{"path":{},"label":null,"confidence":null,"problem":{}}})", path,
                       json_string(prediction.problem));
  }
  std::string row =
      fmt::format(R"({{"path":{},"label":{},"confidence":{})", path, json_string(prediction.label),
                  probability(prediction.confidence, "null"));
  if (columns_.unsure) row += fmt::format(R"(,"unsure":{})", prediction.unsure);
  if (columns_.probabilities) {
    row += R"(,"probabilities":{)";
    for (std::size_t c = 0; c < keys_.size(); ++c) {
      row += fmt::format("{}{}:{}", c == 0 ? "" : ",", keys_[c],
                         probability(prediction.probabilities.at(c), "null"));
    }
    row += '}';
  }
  return row + '}';
}

}  // namespace cosen
