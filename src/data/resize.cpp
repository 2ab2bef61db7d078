#include "data/resize.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cosen {
namespace {

/// Along one axis, which input pixels make each output pixel, and with what weights.
class Filter {
 public:
  Filter(Extent extent, int inputs, int outputs) : ranges_(outputs) {
    const double step = extent.length / outputs;
    const double radius = std::max(step, 1.0);
    const int lowest = std::clamp(static_cast<int>(extent.start), 0, inputs - 1);
    const int highest =
        std::clamp(static_cast<int>(std::ceil(extent.start + extent.length)), lowest + 1, inputs);
    for (int output = 0; output < outputs; ++output) {
      const double centre =
          std::clamp(extent.start + (output + 0.5) * step - 0.5, 1.0 * lowest, highest - 1.0);
      const int first = std::max(static_cast<int>(std::floor(centre - radius)) + 1, lowest);
      const int end = std::min(static_cast<int>(std::ceil(centre + radius)), highest);
      const auto triangle = [&](int input) { return radius - std::abs(input - centre); };
      double total = 0;
      for (int input = first; input < end; ++input) total += triangle(input);
      ranges_[output] = {first, end, weights_.size()};
      for (int input = first; input < end; ++input) weights_.push_back(triangle(input) / total);
    }
  }

  int outputs() const { return static_cast<int>(ranges_.size()); }
  int first(int output) const { return ranges_[output].first; }
  int end(int output) const { return ranges_[output].end; }
  float weight(int output, int input) const {
    return weights_[ranges_[output].weights_at + input - first(output)];
  }

 private:
  struct Range {
    int first;
    int end;
    std::size_t weights_at;
  };
  std::vector<Range> ranges_;
  std::vector<float> weights_;
};

void add_scaled(std::span<const float> row, float weight, float* sums) {
#pragma omp simd
  for (std::size_t i = 0; i < row.size(); ++i) sums[i] += weight * row[i];
}

/// A pixel is summed as four values whatever its channels, which makes one vector operation.
/// So rows and the result need this many spare values at their ends.
constexpr int lanes = 4;

void resize_row(const float* row, int channels, const Filter& filter, float* out) {
  for (int x = 0; x < filter.outputs(); ++x) {
    std::array<float, lanes> sums{};
    for (int input = filter.first(x); input < filter.end(x); ++input) {
      const float weight = filter.weight(x, input);
      const float* pixel = row + input * channels;
      for (int lane = 0; lane < lanes; ++lane) sums[lane] += weight * pixel[lane];
    }
    std::ranges::copy(sums, out + x * channels);
  }
}

template <typename Value>
std::vector<float> resize_whole(const Value* image, Shape shape, int height, int width) {
  if (shape.height == height && shape.width == width) return {image, image + shape.size()};
  const auto source = [image](int y, std::span<float> values) {
    const Value* row = image + y * values.size();
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = row[i];
  };
  return resize(source, shape, {0, 1.0 * shape.width}, {0, 1.0 * shape.height}, height, width);
}

}  // namespace

std::vector<float> resize(const RowSource& source, Shape shape, Extent columns, Extent rows,
                          int height, int width) {
  const Filter across(columns, shape.width, width);
  const Filter down(rows, shape.height, height);
  const std::size_t result_row = static_cast<std::size_t>(width) * shape.channels;
  std::vector<float> result(height * result_row + lanes);
  std::vector<float> row(static_cast<std::size_t>(shape.width) * shape.channels);

  // Each input row is added to the output rows that it touches, which are still at the input's
  // width. One that has all its terms is narrowed and let go.
  std::vector<std::vector<float>> sums(height);
  int finished = 0;
  for (int y = 0; y < shape.height; ++y) {
    source(y, row);
    for (int output = finished; output < height && down.first(output) <= y; ++output) {
      sums[output].resize(row.size() + lanes);
      add_scaled(row, down.weight(output, y), sums[output].data());
      if (down.end(output) == y + 1) {
        const std::vector<float> complete = std::move(sums[output]);
        resize_row(complete.data(), shape.channels, across, &result[output * result_row]);
        ++finished;
      }
    }
  }
  result.resize(height * result_row);
  return result;
}

std::vector<float> resize(const std::uint8_t* image, Shape shape, int height, int width) {
  return resize_whole(image, shape, height, width);
}

std::vector<float> resize(const float* image, Shape shape, int height, int width) {
  return resize_whole(image, shape, height, width);
}

}  // namespace cosen
