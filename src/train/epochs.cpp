#include "train/epochs.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/fail.h"

namespace cosen {
namespace {

/// An epoch ahead of this point of the schedule is never kept.
constexpr double first_worth_keeping = 0.5;

/// The share by which two epochs' scores can differ through the draw of the evidence alone: two
/// standard errors of a mean recall near one half, relative to that half.
double noise_in(const Evidence& evidence) {
  std::vector<int> counts = count_labels(evidence.labels, evidence.outputs.cols());
  std::erase(counts, 0);
  double variance = 0;
  for (const int count : counts) variance += 1.0 / count;
  return 2 * std::sqrt(variance) / static_cast<double>(counts.size());
}

Evidence observe(std::span<Student> students, bool with_features) {
  Evidence evidence;
  for (Student& student : students) {
    const Indices& held_out = student.roles.held_out;
    const Inference inference = infer_all(student.engine, student.plain_batch, held_out);
    append(evidence.outputs, inference.outputs);
    if (with_features) append(evidence.features, inference.features);
    for (const std::size_t sample : held_out) evidence.labels.push_back(student.labels[sample]);
  }
  return evidence;
}

/// By the largest output, over the classes that have evidence.
double balanced_accuracy(const Evidence& evidence) {
  const Matrix rates = confusion_rates(evidence, static_cast<int>(evidence.outputs.cols()));
  return rates.trace() / rates.sum();
}

class EpochLoop {
 public:
  EpochLoop(std::span<Student> students, Method& method, const Recipe& recipe,
            const Schedule& schedule, std::uint64_t seed, const Monitor& monitor)
      : students_(students),
        method_(method),
        recipe_(recipe),
        schedule_(schedule),
        seed_(seed),
        monitor_(monitor) {}

  Trained run() {
    for (int epoch = 0; progress(epoch) < 1; ++epoch) {
      method_.update_costs(evidence_, progress(epoch));
      Epoch record = train_one_epoch(epoch);
      gather_evidence(record);
      consider_keeping(record, progress(epoch + 1));
      report(record);
    }
    monitor_.progress("Training", 1);
    return conclude();
  }

 private:
  struct Candidate {
    double score = 0;
    Weights weights;
    Decider decider;
    Matrix costs;
  };

  Student& main() const { return students_.front(); }

  double progress(double epochs_done) const {
    return schedule_.progress(epochs_done, trained_.images_trained);
  }

  Epoch train_one_epoch(int epoch) {
    const Matrix costs = method_.costs();
    Epoch record{.learning_rate = learning_rate_at(recipe_, std::min(progress(epoch + 0.5), 1.0)),
                 .costs = std::vector<float>(costs.data(), costs.data() + costs.size())};
    record.loss = train_student(main(), epoch);
    for (Student& other : students_.subspan(1)) train_student(other, epoch);
    return record;
  }

  /// Returns the mean loss.
  double train_student(Student& student, int epoch) {
    Random random = random_stream(seed_, "epoch", epoch);
    const Indices& training = student.roles.training;
    const Indices order =
        select(training, method_.draw_epoch(select(student.labels, training), random));
    // What is left over joins the other batches: a tiny last one would upset batch norm.
    const std::size_t steps = std::max<std::size_t>(order.size() / recipe_.batch_size, 1);
    double mean_loss = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      const double now = progress(epoch + (step + 0.5) / steps);
      if (now >= 1 && step > 0) break;
      const std::span batch(order.begin() + step * order.size() / steps,
                            order.begin() + (step + 1) * order.size() / steps);
      mean_loss +=
          (train_step(student, batch, learning_rate_at(recipe_, now), random) - mean_loss) /
          (step + 1.0);
      if (&student != &main()) continue;
      trained_.images_trained += std::ssize(batch);
      monitor_.progress("Training", now);
    }
    return mean_loss;
  }

  double train_step(Student& student, std::span<const std::size_t> batch, double rate,
                    Random& random) {
    const Batch samples = student.training_batch(batch, random);
    const Rows& outputs = student.engine.forward(samples);
    const double loss = mixed_loss(samples, outputs, select(student.labels, batch));
    if (!std::isfinite(loss) || !outputs.allFinite()) {
      fail("Training diverged in epoch {}. Try a --learning-rate below {:g}.",
           trained_.epochs.size() + 1, recipe_.learning_rate);
    }
    student.engine.backward(gradient_);
    student.engine.update(static_cast<float>(rate));
    return loss;
  }

  /// An image that is overlaid with the next belongs to both classes, each by its share.
  double mixed_loss(const Batch& batch, const Rows& outputs, std::vector<ClassId> labels) {
    const double own = method_.loss(outputs, labels, gradient_);
    const auto* images = std::get_if<ImageBatch>(&batch);
    const float share = images ? images->mix.share() : 0;
    if (share == 0) return own;
    std::ranges::rotate(labels, labels.begin() + 1);
    Rows gradient;
    const double next = method_.loss(outputs, labels, gradient);
    gradient_ += share * (gradient - gradient_);
    return std::lerp(own, next, share);
  }

  void gather_evidence(Epoch& record) {
    evidence_ = observe(students_, method_.wants_features());
    if (evidence_.empty()) return;
    record.score = method_.score(evidence_);
    record.balanced_accuracy = balanced_accuracy(evidence_);
  }

  void consider_keeping(const Epoch& record, double done) {
    if (!record.score || !method_.picks_epoch() || done < first_worth_keeping || done >= 1) return;
    if (best_ && best_->score >= *record.score) return;
    best_ = candidate(*record.score);
  }

  Candidate candidate(double score) const {
    return {score, main().engine.weights(), method_.conclude(evidence_), method_.costs()};
  }

  void report(const Epoch& record) {
    trained_.epochs.push_back(record);
    std::string line = fmt::format("Epoch {}: loss {:.3f}", trained_.epochs.size(), record.loss);
    if (record.balanced_accuracy) {
      line += fmt::format(", balanced accuracy {:.1f}% on held-out images",
                          100 * *record.balanced_accuracy);
    }
    monitor_.note(line);
  }

  Trained conclude() {
    const std::optional<double> last = trained_.epochs.back().score;
    const bool earlier =
        best_ && last && best_->score > *last + noise_in(evidence_) * std::abs(*last);
    Candidate kept = earlier ? std::move(*best_) : candidate(0);
    trained_.weights = std::move(kept.weights);
    trained_.decider = std::move(kept.decider);
    trained_.costs = std::move(kept.costs);
    return std::move(trained_);
  }

  std::span<Student> students_;
  Method& method_;
  const Recipe& recipe_;
  const Schedule& schedule_;
  std::uint64_t seed_;
  const Monitor& monitor_;

  Trained trained_;
  Evidence evidence_;
  std::optional<Candidate> best_;
  Rows gradient_;
};

}  // namespace

Trained run_epochs(std::span<Student> students, Method& method, const Recipe& recipe,
                   const Schedule& schedule, std::uint64_t seed, const Monitor& monitor) {
  return EpochLoop(students, method, recipe, schedule, seed, monitor).run();
}

}  // namespace cosen
