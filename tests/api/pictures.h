#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "support/scratch.h"

namespace cosen {

/// Pictures of one class: each has an even shade near `shade`, under noise.
struct Look {
  std::string name;
  int images = 0;
  double shade = 0;
  /// The standard deviation of the pictures' shades, which makes classes overlap.
  double spread = 0;
};

/// Writes class folders of small grey pictures, "<folder>/<class>/picture-<n>.pgm". The pixels
/// depend on `seed` and not on any name.
inline std::filesystem::path write_classes(const Scratch& scratch,
                                           const std::filesystem::path& folder,
                                           const std::vector<Look>& looks, unsigned seed = 0,
                                           int side = 8) {
  constexpr double noise = 12;
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  int number = 0;
  for (const Look& look : looks) {
    std::filesystem::create_directories(scratch / folder / look.name);
    for (int image = 0; image < look.images; ++image) {
      const double shade = look.shade + look.spread * normal(random);
      std::string file = fmt::format("P5 {0} {0} 255\n", side);
      for (int pixel = 0; pixel < side * side; ++pixel) {
        const int value = std::clamp(static_cast<int>(shade + noise * normal(random)), 0, 255);
        file += static_cast<char>(value);
      }
      scratch.write(folder / look.name / fmt::format("picture-{}.pgm", number++), file);
    }
  }
  return scratch / folder;
}

}  // namespace cosen
