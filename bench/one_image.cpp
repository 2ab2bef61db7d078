/// Prints the median seconds that the C++ interface takes to classify one image in memory.
///
///     one_image RUN SIDE CALLS
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "cosen/cosen.h"

int main(int argc, char** argv) try {
  if (argc != 4) throw cosen::Error("Usage: one_image RUN SIDE CALLS");
  const cosen::Model model = cosen::Model::load(argv[1]);
  const std::size_t side = std::stoul(argv[2]);
  const std::vector<std::uint8_t> pixels(side * side * 3, 128);
  const std::vector<cosen::Input> image{cosen::ArrayView{pixels.data(), {side, side, 3}}};

  std::vector<double> seconds(std::stoul(argv[3]));
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    model.predict(image, [](const cosen::Prediction&) {});
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  std::cout << seconds.at(seconds.size() / 2) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
