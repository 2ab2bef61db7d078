#pragma once

// Which arrays hold images, which their labels, and for which part: `x_train.npy` goes with
// `y_train.npy`, `t10k-images-idx3-ubyte` with `t10k-labels-idx1-ubyte`, and alike within a .npz.

#include <filesystem>
#include <vector>

#include "data/sample.h"

namespace cosen {

/// Whether `path` is named like an IDX, .npy or .npz file.
bool is_array_file(const std::filesystem::path& path);

/// The labelled images of a .npz file, or of an IDX or .npy file whose labels lie beside it.
Listing list_array_file(const std::filesystem::path& path);

/// The labelled images of the arrays that lie directly in `folder`, if any.
Listing list_array_folder(const std::filesystem::path& folder);

/// The images of an IDX, .npy or .npz file, with no need for labels.
std::vector<ImageSource> list_array_images(const std::filesystem::path& path);

}  // namespace cosen
