#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "cosen/results.h"

namespace cosen {

enum class PredictionFormat {
  csv,    ///< Safe to open in a spreadsheet, at the price of changing a few odd names.
  jsonl,  ///< One JSON object a line, with exact names.
};

/// What to write beyond path, label and confidence.
struct PredictionColumns {
  bool unsure = false;
  bool probabilities = false;
};

/// Writes predictions as they come, one a row.
class PredictionWriter {
 public:
  /// Writes the header, if the format has one. `stream` must outlive the writer.
  PredictionWriter(std::ostream& stream, PredictionFormat format,
                   std::span<const std::string> classes, PredictionColumns columns = {});

  void write(const Prediction& prediction);

 private:
  std::string csv_row(const Prediction& prediction) const;
  std::string json_row(const Prediction& prediction) const;

  std::ostream& stream_;
  PredictionFormat format_;
  PredictionColumns columns_;
  /// The column title or key of each class's probability, quoted for the format.
  std::vector<std::string> keys_;
};

}  // namespace cosen
