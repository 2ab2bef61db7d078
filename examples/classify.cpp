// Trains on a folder of images for each class, then classifies new images.
//
//   classify photos/ new/

#include <cosen/cosen.h>

#include <filesystem>
#include <iostream>
#include <vector>

int main(int count, char** arguments) try {
  if (count < 3) {
    std::cerr << "Usage: classify DATA PATH...\n";
    return 2;
  }
  cosen::TrainOptions options;
  options.goal.objective = "worst-class";
  const cosen::Run run =
      cosen::train(arguments[1], options, cosen::terminal_monitor(std::cerr, false));
  std::cerr << cosen::to_text(run.results);

  const std::vector<std::filesystem::path> paths(arguments + 2, arguments + count);
  cosen::PredictionWriter table(std::cout, cosen::PredictionFormat::csv, run.model.classes());
  run.model.predict(paths, [&](const cosen::Prediction& prediction) { table.write(prediction); });
} catch (const cosen::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
