/// Times whole training steps for training_speed.py, which alternates them with PyTorch's.
///
/// Usage: training_step NETWORK SIDE BATCH. It prints the network as JSON. Then, for each number on
/// standard input, it runs that many steps and prints the seconds that they took.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "core/random.h"
#include "engine/engine.h"
#include "model/network_json.h"
#include "nn/catalogue.h"

namespace cosen {
namespace {

constexpr int classes = 10;

void serve(const std::string& name, int side, int batch_size) {
  const Network network = make_network(name, {side, side, 3}, classes);
  Engine engine(network, initial_weights(network, 0), Learning{{.weight_decay = 5e-4F}});

  std::vector<std::uint8_t> pixels(batch_size * network.input.size());
  std::ranges::generate(pixels, random_stream(0, "pixels"));
  ImageBatch batch{network.input};
  Rows targets = Rows::Zero(batch_size, classes);
  for (int i = 0; i < batch_size; ++i) {
    batch.images.push_back(&pixels[i * network.input.size()]);
    targets(i, i % classes) = 1;
  }

  std::cout << nlohmann::json(network) << '\n' << std::flush;
  for (int steps = 0; std::cin >> steps;) {
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < steps; ++step) {
      Rows softmax = engine.forward(batch).array().exp();
      softmax.array().colwise() /= softmax.rowwise().sum().eval().array();
      engine.backward((softmax - targets) / batch_size);
      engine.update(0.01F);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace cosen

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "Usage: training_step NETWORK SIDE BATCH\n";
    return 2;
  }
  cosen::serve(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
}
