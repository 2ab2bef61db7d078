/// Images and feature vectors that a caller holds in memory, as sources like any others.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "cosen/data.h"
#include "data/image_source.h"

namespace cosen {

/// The length of the feature vectors in `data`, or 0 if it holds pictures.
int vector_length_of(const Data& data);

/// The images in `array`, read as those of a NumPy file are.
std::vector<ImageSource> images_in(const ArrayView& array, const std::string& name);

/// Each row of `array`, as one pixel with `length` channels. Fails on rows of another length.
std::vector<ImageSource> vectors_in(const ArrayView& array, const std::string& name, int length);

/// A row for each of `sources`, which `vectors_in` gave. Fails on a number that is not finite.
Rows read_vectors(std::span<const ImageSource> sources);

/// The sets of two or more equal rows, ordered as `find_copies` orders pictures.
std::vector<Indices> find_equal_rows(const Rows& rows);

}  // namespace cosen
