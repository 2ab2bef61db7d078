/// Loops over floats, each compiled for every vector width and chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/types.h"
#include "nn/network.h"

namespace cosen::cpu {

/// The size of a table with a row for each pixel.
struct Extent {
  std::size_t pixels = 0;
  int channels = 0;
};

inline Extent extent_of(Shape shape, int images) {
  return {shape.pixels() * images, shape.channels};
}

/// `sum += factor * values`
void add_scaled(const float* values, float factor, std::size_t count, float* sum);

/// Zeroes the gradient wherever a ReLU's output is zero.
void mask_gradient(const float* output, std::size_t count, float* gradient);

/// `output = scale * input + shift + other_scale * other`, with a number for each channel.
struct ChannelMap {
  const float* scale = nullptr;
  const float* shift = nullptr;
  /// Needed only with `other`.
  const float* other_scale = nullptr;
  bool relu = false;
};

/// `other` may be null, and `output` may be `input`.
void map_channels(const ChannelMap& map, const float* input, const float* other, Extent extent,
                  float* output);

/// A table, less a number for each channel.
struct Centred {
  const float* values = nullptr;
  const float* centre = nullptr;
};

/// Adds each channel's sum of `a` to `sums`, and its sum of `a * b` to `products`.
void sum_channels(Centred a, Centred b, Extent extent, double* sums, double* products);

/// Max pooling from maps of one shape to maps of another.
struct Pooling {
  MaxPool windows;
  Shape in;
  Shape out;
  /// If given, a channel whose number here is negative takes its minima instead.
  const float* signs = nullptr;
};

/// The gradient goes to the first of equal maxima, as in PyTorch.
void max_pool(const Pooling& pooling, int images, const float* input, float* output);
void max_pool_backward(const Pooling& pooling, int images, const float* input,
                       const float* output_gradient, float* input_gradient);

/// `output[row][column] = rows[row] . weights[column]`, for rows of `depth` floats.
struct DotProducts {
  const float* rows = nullptr;
  const float* weights = nullptr;
  float* output = nullptr;
  std::size_t row_count = 0;
  std::size_t column_count = 0;
  std::size_t depth = 0;
};

/// Computes the columns from `begin` to `end`. Unlike a library's matrix product, it sums every
/// entry in the same order, so no row's rounding depends on its place or on the number of rows.
void dot_products(const DotProducts& job, std::size_t begin, std::size_t end);

void sgd_step(const float* gradient, std::size_t count, float rate, float decay, float* weights,
              float* velocity);
void adamw_step(const float* gradient, std::size_t count, float rate, float decay,
                std::int64_t step, float* weights, float* first_moment, float* second_moment);

}  // namespace cosen::cpu
