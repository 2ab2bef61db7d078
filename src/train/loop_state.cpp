#include "train/loop_state.h"

#include <cmath>

#include "core/fail.h"

namespace cosen {
namespace {

std::string student_name(std::size_t index) { return fmt::format("student {}", index); }

std::string costs_name(std::size_t epoch) { return fmt::format("epochs/costs {}", epoch); }

std::optional<double> unless_nan(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

void put_candidate(const Candidate& candidate, Record& record) {
  record.put("best/score", candidate.score);
  record.put("best/weights", candidate.weights);
  record.put("best/method", candidate.method);
  record.put("best/outputs", candidate.outputs);
}

Candidate read_candidate(const Record& record, std::span<Student> students, Method& method) {
  std::size_t held_out = 0;
  for (const Student& student : students) held_out += student.roles.held_out.size();
  Candidate candidate{record.list("best/score", 1).front(), record.tensors_in("best/weights"),
                      record.numbers_in("best/method"),
                      record.rows("best/outputs", held_out, method.costs().cols())};
  if (std::cmp_not_equal(candidate.outputs.rows(), held_out)) fail("It lacks held-out images.");
  const auto same_shape = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.dimensions == b.second.dimensions;
  };
  if (!std::ranges::equal(candidate.weights, students.front().engine.weights(), same_shape)) {
    fail("Its weights are those of another network.");
  }
  method.restore(candidate.method);
  return candidate;
}

}  // namespace

Record record_of(const LoopState& state, std::span<const Student> students, const Method& method) {
  Record record;
  put_epochs(state.epochs, record);
  record.put("step", state.step);
  record.put("images trained", state.images_trained);
  record.put("seconds", state.seconds);
  record.put("first loss", state.first_loss);
  record.put("finished", state.finished ? 1 : 0);
  if (state.best) put_candidate(*state.best, record);
  if (state.finished) return record;

  record.put("method", method.state());
  for (std::size_t index = 0; index < students.size(); ++index) {
    Snapshot snapshot = students[index].engine.snapshot();
    record.put(student_name(index), std::move(snapshot.tensors));
    record.put(student_name(index) + " steps", snapshot.steps);
  }
  return record;
}

LoopState restore_loop(const Record& record, std::span<Student> students, Method& method) {
  const auto count = [&](const std::string& name, double most = largest_count) {
    return static_cast<std::int64_t>(record.number(name, 0, most));
  };
  LoopState state{.epochs = read_epochs(record, method.costs().cols()),
                  .images_trained = count("images trained"),
                  .seconds = record.number("seconds", 0, largest_count),
                  .first_loss = record.number("first loss", -HUGE_VAL, HUGE_VAL),
                  .finished = count("finished", 1) == 1};
  if (state.finished || record.numbers.contains("best/score")) {
    state.best = read_candidate(record, students, method);
  }
  if (state.finished) return state;

  state.step = static_cast<std::size_t>(
      record.number("step", 1, static_cast<double>(students.front().roles.training.size())));
  method.restore(record.numbers_in("method"));
  for (std::size_t index = 0; index < students.size(); ++index) {
    const std::string name = student_name(index);
    students[index].engine.restore({record.tensors_in(name), count(name + " steps")});
  }
  return state;
}

void put_epochs(const std::vector<Epoch>& epochs, Record& record) {
  for (std::size_t index = 0; index < epochs.size(); ++index) {
    const Epoch& epoch = epochs[index];
    record.numbers["epochs/loss"].push_back(epoch.loss);
    record.numbers["epochs/rate"].push_back(epoch.learning_rate);
    record.numbers["epochs/score"].push_back(epoch.score.value_or(NAN));
    record.numbers["epochs/accuracy"].push_back(epoch.balanced_accuracy.value_or(NAN));
    if (epoch.costs.empty()) continue;
    record.tensors[costs_name(index)] = {{std::ssize(epoch.costs)}, epoch.costs};
  }
}

std::vector<Epoch> read_epochs(const Record& record, std::size_t classes) {
  const std::span loss = record.list("epochs/loss");
  const std::span rate = record.list("epochs/rate", loss.size());
  const std::span score = record.list("epochs/score", loss.size());
  const std::span accuracy = record.list("epochs/accuracy", loss.size());
  if (loss.empty()) fail("It holds no epoch.");
  std::vector<Epoch> epochs;
  for (std::size_t index = 0; index < loss.size(); ++index) {
    Epoch& epoch = epochs.emplace_back(loss[index], rate[index], unless_nan(score[index]),
                                       unless_nan(accuracy[index]));
    const auto costs = record.tensors.find(costs_name(index));
    if (costs == record.tensors.end()) continue;
    epoch.costs = costs->second.values;
    if (epoch.costs.size() != classes * classes) fail("Its costs are those of other classes.");
  }
  return epochs;
}

}  // namespace cosen
