/// What the verbs work on: files, or images and feature vectors that are already in memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace cosen {

/// Numbers that the caller owns and leaves unchanged during a call. The last index runs fastest.
///
/// | Shape | Holds |
/// |---|---|
/// | (count, height, width), with up to 4 channels after the count or last | Images |
/// | (height, width, up to 4 channels) | One image |
/// | (count, length) | Feature vectors; or one grey image, for a model of images to classify |
struct ArrayView {
  std::variant<const std::uint8_t*, const std::uint16_t*, const std::int16_t*, const std::int32_t*,
               const float*, const double*>
      values;
  std::vector<std::size_t> shape;
};

/// A file, a folder to search at any depth, or an array.
using Input = std::variant<std::filesystem::path, ArrayView>;

/// Images or feature vectors, with their classes.
struct Samples {
  std::vector<Input> inputs;
  /// One for each image or vector in `inputs`.
  std::vector<std::string> labels;
  /// Likewise the patient, part or burst of each, which stays in one split. May be left empty.
  std::vector<std::string> groups;
};

/// Labelled data: whatever lies at `path`, or else `train`.
struct Data {
  /// Class folders, train/val/test folders, a CSV list, or files of arrays.
  template <std::convertible_to<std::filesystem::path> Path>
  Data(Path place) : path(std::move(place)) {}
  Data(Samples samples) : train(std::move(samples)) {}

  /// What messages and the run's folder call it.
  std::filesystem::path name() const { return path.empty() ? "samples" : path; }

  std::filesystem::path path;
  Samples train;
  /// If given, they take the place of `DataOptions::val` and `DataOptions::test`.
  Samples val;
  Samples test;
};

}  // namespace cosen
