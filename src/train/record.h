/// What a checkpoint's file holds: named arrays and texts, as safetensors with a checksum.
///
/// The file may come from anywhere. A reader states the shape or the range that it can use, and
/// gets an error, which gives only the cause, in place of anything else.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "nn/weights.h"

namespace cosen {

struct Record {
  using Numbers = std::map<std::string, std::vector<double>>;

  Weights tensors;
  Numbers numbers;
  std::map<std::string, std::string> texts;

  void put(const std::string& name, double number);
  void put(const std::string& name, const Rows& rows);
  /// These add a group, each member as "<group>/<name>".
  void put(const std::string& group, Weights members);
  void put(const std::string& group, Numbers members);

  double number(const std::string& name, double least, double most) const;
  std::span<const double> list(const std::string& name) const;
  std::span<const double> list(const std::string& name, std::size_t size) const;
  Rows rows(const std::string& name, std::size_t most_rows, std::size_t columns) const;
  Weights tensors_in(const std::string& group) const;
  Numbers numbers_in(const std::string& group) const;
};

/// Whether no tensor holds NaN or infinity.
bool all_finite(const Weights& tensors);

std::string encode(const Record& record);
Record decode_record(std::string_view bytes);

/// A hash of everything that is added, for telling whether two things are the same.
class Fingerprint {
 public:
  template <typename Range>
  Fingerprint& add(const Range& values) {
    return add_bytes(std::data(values), std::size(values) * sizeof(*std::data(values)));
  }

  /// Sixteen hexadecimal digits.
  std::string text() const;

 private:
  Fingerprint& add_bytes(const void* bytes, std::size_t size);

  std::uint64_t hash_ = 0;
};

}  // namespace cosen
