// Loads the files of a folder as training would, for loading.py and formats.py.
//
//   loading FOLDER WIDTH HEIGHT [PIXELS]
//
// Prints a line for each unreadable file, then the seconds taken. PIXELS receives all the RGB
// values, in the order of the files' names.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "data/pixels.h"

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  if (arguments.size() < 3)
    throw std::invalid_argument("Usage: loading FOLDER WIDTH HEIGHT [PIXELS]");
  std::vector<cosen::ImageSource> sources;
  for (const auto& entry : std::filesystem::directory_iterator(arguments[0])) {
    sources.push_back({entry.path().string(), entry.path()});
  }
  std::ranges::sort(sources, {}, &cosen::ImageSource::name);
  const cosen::Shape shape{std::stoi(arguments[2]), std::stoi(arguments[1]), 3};

  const auto start = std::chrono::steady_clock::now();
  const cosen::Images images = cosen::load_images(sources, {shape});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!images.problem(i).empty()) fmt::print("{}\n", images.problem(i));
  }
  fmt::print("{}\n", taken.count());
  if (arguments.size() > 3) {
    std::ofstream pixels(arguments[3], std::ios::binary);
    for (std::size_t i = 0; i < images.size(); ++i) {
      pixels.write(reinterpret_cast<const char*>(images[i]),
                   static_cast<std::streamsize>(shape.size()));
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
