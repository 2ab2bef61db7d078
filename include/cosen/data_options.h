#pragma once

#include <filesystem>
#include <string>

namespace cosen {

/// Where the images and labels are, beyond the main path. Empty means not given.
struct DataOptions {
  /// Validation images, in any form that the main data may take.
  std::filesystem::path val;
  /// Test images, which serve the report and nothing else.
  std::filesystem::path test;

  /// Cuts the training images, for experiments. "100": a long tail from the first class to the
  /// last, with that ratio. "100:shuffled": in a class order drawn from the seed. "odd=0.1" or
  /// "even=0.1": every other class keeps that share.
  std::string imbalance;

  /// What marks the images of one patient, part or burst, which stay in one split: "subfolder",
  /// "none", or a regular expression whose first capture (or whole match) in the file name is the
  /// group. By default a list's group column does, or the subfolders of class folders if many.
  std::string group_by;

  /// The headings of a label list's columns. By default the usual ones are looked for.
  std::string path_column;
  std::string label_column;
  std::string group_column;
  std::string split_column;

  /// The region of interest in every picture, in pixels: "LEFT,TOP,WIDTH,HEIGHT", or "none". By
  /// default, that of the run that the weights come from.
  std::string crop;
};

}  // namespace cosen
