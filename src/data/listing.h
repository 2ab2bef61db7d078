#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "cosen/data.h"
#include "cosen/data_options.h"
#include "cosen/monitor.h"
#include "data/sample.h"

namespace cosen {

/// The labelled images of `data` and at `options.val` and `options.test`, with their groups.
///
/// Each path is a folder of class folders, a folder with `train` beside `val` or `test`, a CSV or
/// TSV list, or IDX or NumPy arrays. There is at least one image, and the order depends on names
/// alone. `options.imbalance` is left to `cut_to_imbalance`.
Listing list_data(const Data& data, const DataOptions& options, const Monitor& monitor);

/// The images of `part` if there are any, and otherwise every image, all marked as `part`.
Listing take_as(Part part, Listing listing);

/// Unlabelled images: the files and arrays named, and the images at any depth of the folders
/// named, sorted within each. A file that is named is listed whether or not it can be read.
///
/// Those in memory are named by their position among all, as in "inputs#17". With a
/// `vector_length`, every input must hold feature vectors that long.
std::vector<ImageSource> list_inputs(std::span<const Input> inputs, int vector_length = 0,
                                     const std::string& name = "inputs");

}  // namespace cosen
