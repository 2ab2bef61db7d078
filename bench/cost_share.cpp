/// How much of an epoch goes to learning the costs, told from when a run reports its progress.
///
/// Usage: cost_share DATA [METHOD [OBJECTIVE]]
#include <chrono>
#include <iostream>
#include <optional>
#include <utility>

#include "cosen/cosen.h"

namespace {

using Clock = std::chrono::steady_clock;

class Stopwatch {
 public:
  void after_step() {
    (epoch_ended_ ? first_steps_ : other_steps_).add(lap());
    epoch_ended_ = false;
  }

  void after_epoch() {
    evidence_.add(lap());
    epoch_ended_ = true;
  }

  void print() const {
    const double update = first_steps_.mean() - other_steps_.mean();
    const double steps = 1 + other_steps_.count / evidence_.count;
    const double epoch = steps * other_steps_.mean() + evidence_.mean() + update;
    std::cout << "An epoch takes " << epoch << " s. Scoring held-out images takes "
              << 100 * evidence_.mean() / epoch << "% of it, and updating the costs "
              << 100 * update / epoch << "%.\n";
  }

 private:
  struct Laps {
    double seconds = 0;
    double count = 0;

    void add(double lap) {
      seconds += lap;
      ++count;
    }
    double mean() const { return seconds / count; }
  };

  double lap() {
    const Clock::time_point now = Clock::now();
    return std::chrono::duration<double>(now - std::exchange(last_, now).value_or(now)).count();
  }

  std::optional<Clock::time_point> last_;
  bool epoch_ended_ = false;
  Laps first_steps_;
  Laps other_steps_;
  Laps evidence_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "Usage: cost_share DATA [METHOD [OBJECTIVE]]\n";
    return 2;
  }
  cosen::TrainOptions options;
  options.plan.epochs = 4;
  options.output.save = false;
  if (argc > 2) options.method.method = argv[2];
  if (argc > 3) options.goal.objective = argv[3];

  Stopwatch stopwatch;
  cosen::Monitor monitor;
  monitor.note = [&](std::string_view line) {
    if (line.starts_with("Epoch")) stopwatch.after_epoch();
  };
  monitor.progress = [&](std::string_view task, double done) {
    if (task == "Training" && done < 1) stopwatch.after_step();
  };
  cosen::train(argv[1], options, monitor);
  stopwatch.print();
}
