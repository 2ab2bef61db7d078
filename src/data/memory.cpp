#include "data/memory.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "core/fail.h"
#include "core/limits.h"
#include "core/words.h"
#include "data/array.h"

namespace cosen {
namespace {

/// Far beyond any measurement, yet a sum of the squares of such numbers stays finite.
constexpr float largest_feature = 1e15F;

template <typename Value>
Array describe(const Value* values, const std::vector<std::size_t>& shape,
               const std::string& name) {
  const char whole_kind = std::is_signed_v<Value> ? 'i' : 'u';
  return {.name = name,
          .shape = shape,
          .kind = std::is_floating_point_v<Value> ? 'f' : whole_kind,
          .width = sizeof(Value),
          .data = {std::shared_ptr<void>(), reinterpret_cast<const char*>(values)}};
}

std::shared_ptr<const float> as_floats(const ArrayView& array) {
  if (const auto* floats = std::get_if<const float*>(&array.values)) {
    return {std::shared_ptr<void>(), *floats};
  }
  const auto copy = std::make_shared<std::vector<float>>(array.shape[0] * array.shape[1]);
  std::visit([&](const auto* values) { std::copy_n(values, copy->size(), copy->begin()); },
             array.values);
  return {copy, copy->data()};
}

}  // namespace

int vector_length_of(const Data& data) {
  if (!data.path.empty() || data.train.inputs.empty()) return 0;
  const auto* array = std::get_if<ArrayView>(&data.train.inputs.front());
  if (!array || array->shape.size() != 2) return 0;
  const std::size_t length = array->shape[1];
  if (length == 0 || length > limits::features) {
    fail("The feature vectors hold {} numbers each. They need 1 to {}.", grouped(length),
         grouped(limits::features));
  }
  return static_cast<int>(length);
}

std::vector<ImageSource> images_in(const ArrayView& array, const std::string& name) {
  constexpr std::size_t most_channels = 4;
  std::vector<std::size_t> shape = array.shape;
  // A single row is a feature vector, or one line of a picture that was given as lists.
  const bool one_grey = shape.size() == 2 && shape[0] > 1;
  const bool one_with_channels =
      shape.size() == 3 && shape[2] <= most_channels && shape[1] > most_channels;
  if (one_grey) shape.push_back(1);
  if (one_grey || one_with_channels) shape.insert(shape.begin(), 1);
  return images_in(
      std::visit([&](const auto* values) { return describe(values, shape, name); }, array.values));
}

std::vector<ImageSource> vectors_in(const ArrayView& array, const std::string& name, int length) {
  if (array.shape.size() != 2 || std::cmp_not_equal(array.shape[1], length)) {
    fail("{}: has the shape ({}), where feature vectors of shape (count, {}) are needed.", name,
         fmt::join(array.shape, ", "), length);
  }
  check_row_count(name, array.shape[0]);
  const std::shared_ptr<const float> values = as_floats(array);
  std::vector<ImageSource> vectors;
  vectors.reserve(array.shape[0]);
  for (std::size_t row = 0; row < array.shape[0]; ++row) {
    vectors.push_back(
        {name,
         RawImage{{values, values.get() + row * length}, {1, 1, length}, PixelType::float32}});
  }
  return vectors;
}

Rows read_vectors(std::span<const ImageSource> sources) {
  if (sources.empty()) return {};
  Rows rows(sources.size(), std::get<RawImage>(sources[0].content).shape.channels);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const void* values = std::get<RawImage>(sources[i].content).pixels.get();
    std::copy_n(static_cast<const float*>(values), rows.cols(), rows.row(i).data());
    if (!(rows.row(i).array().abs() <= largest_feature).all()) {
      fail("{}: holds NaN, infinity or a number beyond {:g}. Fill in or rescale such features.",
           sources[i].name, largest_feature);
    }
  }
  return rows;
}

std::vector<Indices> find_equal_rows(const Rows& rows) {
  std::vector<Indices> sets;
  std::unordered_map<std::string_view, std::size_t> set_with;
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    const std::string_view bytes(reinterpret_cast<const char*>(rows.row(row).data()),
                                 rows.cols() * sizeof(float));
    const auto [entry, is_new] = set_with.try_emplace(bytes, sets.size());
    if (is_new) sets.emplace_back();
    sets[entry->second].push_back(row);
  }
  std::erase_if(sets, [](const Indices& set) { return set.size() < 2; });
  return sets;
}

}  // namespace cosen
