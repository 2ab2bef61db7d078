#include "train/outcome.h"

#include <cmath>

#include "core/fail.h"
#include "train/loop_state.h"

namespace cosen {
namespace {

/// `value` as a position in a list of `size` things.
std::size_t position(double value, std::size_t size) {
  if (value >= 0 && value < static_cast<double>(size)) return static_cast<std::size_t>(value);
  fail("It names entry {} of {}.", value, size);
}

Scored read_scored(const Record& record, const Task& task) {
  const std::span images = record.list("images");
  const std::span labels = record.list("answers", images.size());
  const std::span unsure = record.list("unsure", images.size());
  Scored scored{.probabilities = record.rows("probabilities", images.size(), task.classes.size())};
  const auto& chances = scored.probabilities.array();
  if (chances.rows() != std::ssize(images) || (chances < 0).any() || (chances > 1).any()) {
    fail("It lacks the probabilities of some images.");
  }
  for (std::size_t i = 0; i < images.size(); ++i) {
    scored.images.push_back(position(images[i], task.data.labels.size()));
    const auto label = static_cast<ClassId>(position(labels[i], task.classes.size()));
    scored.answers.push_back({label, scored.probabilities(i, label), unsure[i] != 0});
  }
  return scored;
}

}  // namespace

Record outcome_of(const Fit& fit) {
  Record record;
  std::vector<Epoch> epochs = fit.training.epochs;
  for (Epoch& epoch : epochs) epoch.costs.clear();
  put_epochs(epochs, record);
  record.put("images trained", fit.training.images_trained);
  record.put("seconds", fit.training.seconds);
  record.put("source", static_cast<int>(fit.source));
  if (fit.source == Source::none) return record;

  record.put("probabilities", fit.measured.probabilities);
  record.numbers["images"].assign(fit.measured.images.begin(), fit.measured.images.end());
  for (const Answer& answer : fit.measured.answers) {
    record.numbers["answers"].push_back(answer.label);
    record.numbers["unsure"].push_back(answer.unsure ? 1 : 0);
  }
  return record;
}

Fit restore_outcome(const Record& record, const Task& task, Classifier classifier) {
  if (classifier.class_names != task.classes) fail("The run's model has other classes.");
  Fit fit{.classifier = std::move(classifier),
          .source = static_cast<Source>(
              record.number("source", 0, static_cast<int>(Source::untouched_slice)))};
  fit.training =
      training_of(task, fit.classifier, read_epochs(record, task.classes.size()),
                  static_cast<std::int64_t>(record.number("images trained", 0, largest_count)),
                  record.number("seconds", 0, largest_count));
  if (fit.source != Source::none) fit.measured = read_scored(record, task);
  return fit;
}

}  // namespace cosen
