/// Property tests, with RapidCheck. Each run draws the same cases, unless the environment asks for
/// others, as with RC_PARAMS="seed=7 max_success=10000".
#pragma once

#include <gtest/gtest.h>
// RapidCheck uses std::aligned_storage, which C++23 deprecates.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck/gtest.h>
#pragma GCC diagnostic pop

#include <cstdlib>

namespace cosen {

inline const bool properties_are_seeded = setenv("RC_PARAMS", "seed=1", /*replace=*/0) == 0;

/// Any whole number from `least` to `most`. A failing case shrinks towards `least`.
inline int any_whole(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline double any_number(double least, double most) {
  constexpr int steps = 1'000'003;
  return least + (most - least) * any_whole(0, steps) / steps;
}

inline bool any_bool() { return any_whole(0, 1) == 1; }

template <typename Choices>
auto any_of(const Choices& choices) {
  return choices[any_whole(0, static_cast<int>(choices.size()) - 1)];
}

/// A matrix or vector of any numbers from `least` to `most`.
template <typename Array>
Array any_array(int rows, int columns, double least, double most) {
  Array array(rows, columns);
  for (auto& value : array.reshaped()) value = any_number(least, most);
  return array;
}

}  // namespace cosen
