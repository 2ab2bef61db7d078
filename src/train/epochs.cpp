#include "train/epochs.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/fail.h"
#include "train/loop_state.h"
#include "train/settings.h"

namespace cosen {
namespace {

/// An epoch ahead of this point of the schedule is never kept.
constexpr double first_worth_keeping = 0.5;

/// A state whose loss is this many times the first batch's is diverging, and is not saved.
constexpr double runaway_loss = 100;

/// The share by which two epochs' scores can differ through the draw of the evidence alone: two
/// standard errors of a mean recall near one half, relative to that half.
double noise_in(const Evidence& evidence) {
  std::vector<int> counts = count_labels(evidence.labels, evidence.outputs.cols());
  std::erase(counts, 0);
  double variance = 0;
  for (const int count : counts) variance += 1.0 / count;
  return 2 * std::sqrt(variance) / static_cast<double>(counts.size());
}

std::vector<ClassId> held_out_labels(std::span<const Student> students) {
  std::vector<ClassId> labels;
  for (const Student& student : students) {
    for (const std::size_t sample : student.roles.held_out)
      labels.push_back(student.labels[sample]);
  }
  return labels;
}

Evidence observe(std::span<Student> students, bool with_features, Ranks& ranks) {
  Evidence evidence{.labels = held_out_labels(students)};
  for (Student& student : students) {
    const Inference inference =
        infer_together(ranks, student.engine, student.plain_batch, student.roles.held_out);
    append(evidence.outputs, inference.outputs);
    if (with_features) append(evidence.features, inference.features);
  }
  return evidence;
}

/// By the largest output, over the classes that have evidence.
double balanced_accuracy(const Evidence& evidence) {
  const Matrix rates = confusion_rates(evidence, static_cast<int>(evidence.outputs.cols()));
  return rates.trace() / rates.sum();
}

/// One student's samples for an epoch, in batches.
struct Lesson {
  Student& student;
  Indices order;
  std::size_t batch_size = 0;
  std::size_t ranks = 1;
  /// Each step draws from a stream of its own, so that an epoch can be entered at any step.
  std::uint64_t first_seed = 0;

  /// One fewer if the last two batches would leave a sample alone on a rank.
  std::size_t steps() const {
    const std::size_t count = (order.size() + batch_size - 1) / batch_size;
    if (count < 2) return count;
    const std::size_t smallest = (order.size() - (count - 2) * batch_size) / 2;
    return smallest < std::min(batch_size, 2 * ranks) ? count - 1 : count;
  }

  /// The last two share what is left over: a tiny batch would upset batch norm.
  std::span<const std::size_t> batch(std::size_t step) const {
    const std::size_t shared = std::min<std::size_t>(steps(), 2);
    const std::size_t full = steps() - shared;
    const std::span rest = std::span(order).subspan(std::min(step, full) * batch_size);
    return step < full ? rest.first(batch_size) : Ranks::slice(rest, step - full, shared);
  }
};

class EpochLoop {
 public:
  EpochLoop(std::span<Student> students, Method& method, const Course& course,
            const Monitor& monitor)
      : students_(students),
        method_(method),
        course_(course),
        ranks_(*course.ranks),
        schedule_(course.recipe.epochs,
                  course.seconds ? std::optional(ranks_.least(*course.seconds)) : std::nullopt,
                  course.images_to_score + students.front().roles.held_out.size()),
        monitor_(monitor) {}

  Trained run() {
    course_.checkpoint.load([&](const Record& record) { resume(record); });
    while (!state_.finished) {
      if (state_.step == 0) update_costs();
      train_one_epoch();
      gather_evidence();
      report();
      choose_among_epochs();
    }
    monitor_.progress("Training", 1);
    return conclude();
  }

 private:
  double seconds_spent() const { return earlier_seconds_ + seconds_since(start_); }

  /// All ranks go by the slowest clock, so that they decide alike.
  double progress(double epochs_done) const {
    const double seconds = course_.seconds ? ranks_.most(seconds_spent()) : 0;
    return schedule_.progress(epochs_done, state_.images_trained, seconds);
  }

  void update_costs() {
    const auto done = static_cast<double>(state_.epochs.size());
    method_.update_costs(evidence_, progress(done));
    // Machines of different kinds may round differently.
    if (ranks_.count() > 1)
      method_.restore(of_the_first(ranks_, {.numbers = method_.state()}).numbers);

    const Matrix costs = method_.costs();
    if (done * costs.size() > most_costs_recorded)
      state_.epochs.back().costs = std::vector<float>();
    state_.epochs.push_back(
        {.learning_rate = learning_rate_at(course_.recipe, std::min(progress(done + 0.5), 1.0)),
         .costs = std::vector<float>(costs.data(), costs.data() + costs.size())});
  }

  Lesson draw_lesson(Student& student, std::size_t epoch) const {
    Random random = random_stream(course_.seed, "epoch", epoch);
    const Indices& training = student.roles.training;
    Indices order = select(training, method_.draw_epoch(select(student.labels, training), random));
    if (order.size() != training.size()) fail("The method's state is damaged. Start a new run.");
    return {student, std::move(order), static_cast<std::size_t>(course_.recipe.batch_size),
            static_cast<std::size_t>(ranks_.count()), random()};
  }

  void train_one_epoch() {
    const std::size_t epoch = state_.epochs.size() - 1;
    std::vector<Lesson> lessons;
    for (Student& student : students_) lessons.push_back(draw_lesson(student, epoch));
    const Lesson& main = lessons.front();
    if (std::cmp_less(main.order.size(), ranks_.count()))
      fail("Some ranks have no image. Use fewer.");

    for (std::size_t& step = state_.step; step < main.steps();) {
      const double now = progress(epoch + (step + 0.5) / main.steps());
      if (now >= 1 && step > 0) break;
      const double loss = train_step(main, step, now);
      for (const Lesson& other : std::span(lessons).subspan(1)) {
        const std::size_t due = (step + 1) * other.steps() / main.steps();
        for (auto own = step * other.steps() / main.steps(); own < due; ++own)
          train_step(other, own, now);
      }
      count_step(loss, main.batch(step).size());
      take_a_breath(now, loss);
    }
    state_.step = 0;
  }

  /// Returns the mean loss of the whole batch, of which this rank trains on its share.
  double train_step(const Lesson& lesson, std::size_t step, double now) {
    Student& student = lesson.student;
    const std::span whole = lesson.batch(step);
    const std::span own = ranks_.share_of(whole);
    const float weight = static_cast<float>(own.size()) / static_cast<float>(whole.size());
    Random random(lesson.first_seed + step * ranks_.count() + ranks_.rank());

    const Batch samples = student.training_batch(own, now, random);
    const Rows& outputs = student.engine.forward(samples);
    auto loss =
        weight * static_cast<float>(mixed_loss(samples, outputs, select(student.labels, own)));
    if (!outputs.allFinite()) loss = NAN;
    ranks_.start_sum({&loss, 1});
    student.engine.backward(gradient_ *= weight);
    student.engine.update(static_cast<float>(learning_rate_at(course_.recipe, now)));
    if (!std::isfinite(loss)) diverge("the loss is");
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

  void count_step(double loss, std::size_t images) {
    if (state_.images_trained == 0) state_.first_loss = loss;
    state_.images_trained += static_cast<std::int64_t>(images);
    double& mean = state_.epochs.back().loss;
    mean += (loss - mean) / static_cast<double>(++state_.step);
  }

  /// Between two steps the run reports, and may be saved or stopped.
  void take_a_breath(double now, double loss) {
    const auto show = [&] { monitor_.progress("Training", now); };
    if (loss > runaway_loss * std::max(state_.first_loss, 1.0)) {
      show();
    } else {
      course_.checkpoint.offer(show, [&] { return record(); });
    }
  }

  void gather_evidence() {
    evidence_ = observe(students_, method_.wants_features(), ranks_);
    if (evidence_.empty()) return;
    if (!evidence_.outputs.allFinite()) diverge("the outputs for held-out images are");
    state_.epochs.back().score = method_.score(evidence_);
    state_.epochs.back().balanced_accuracy = balanced_accuracy(evidence_);
  }

  void report() const {
    const Epoch& epoch = state_.epochs.back();
    std::string line = fmt::format("Epoch {}: loss {:.3f}", state_.epochs.size(), epoch.loss);
    if (epoch.balanced_accuracy) {
      line += fmt::format(", balanced accuracy {:.1f}% on held-out images",
                          100 * *epoch.balanced_accuracy);
    }
    monitor_.note(line);
  }

  /// The last epoch is the result, unless an earlier one is clearly better.
  void choose_among_epochs() {
    const double done = progress(static_cast<double>(state_.epochs.size()));
    const std::optional<double> score = state_.epochs.back().score;
    std::optional<Candidate>& best = state_.best;
    state_.finished = done >= 1;
    if (!state_.finished) {
      const bool eligible = score && method_.picks_epoch() && done >= first_worth_keeping;
      if (eligible && (!best || *score > best->score)) best = candidate(*score);
      return;
    }
    const bool earlier =
        best && score && best->score > *score + noise_in(evidence_) * std::abs(*score);
    if (!earlier) best = candidate(0);
    if (!all_finite(best->weights)) diverge("the weights are");
    course_.checkpoint.save([&] { return record(); });
  }

  Candidate candidate(double score) const {
    return {score, students_.front().engine.weights(), method_.state(), evidence_.outputs};
  }

  Trained conclude() {
    Candidate& kept = *state_.best;
    method_.restore(kept.method);
    const Evidence evidence{.outputs = std::move(kept.outputs),
                            .labels = held_out_labels(students_)};
    return {std::move(kept.weights), method_.conclude(evidence), method_.costs(),
            std::move(state_.epochs), state_.images_trained};
  }

  Record record() {
    state_.seconds = seconds_spent();
    return record_of(state_, students_, method_);
  }

  void resume(const Record& record) {
    state_ = restore_loop(record, students_, method_);
    earlier_seconds_ = state_.seconds;
    if (state_.finished) return;
    monitor_.note(fmt::format("Resuming in epoch {}.", state_.epochs.size()));
  }

  [[noreturn]] void diverge(std::string_view symptom) const {
    course_.checkpoint.release(learning_rate_setting);
    fail("Training diverged in epoch {}: {} no longer finite. Try a --learning-rate below {:g}{}.",
         state_.epochs.size(), symptom, course_.recipe.learning_rate,
         course_.checkpoint.has_begun() ? ", with --resume to go on from the last good state" : "");
  }

  std::span<Student> students_;
  Method& method_;
  const Course& course_;
  Ranks& ranks_;
  Schedule schedule_;
  const Monitor& monitor_;

  LoopState state_;
  Evidence evidence_;
  Rows gradient_;
  Moment start_ = std::chrono::steady_clock::now();
  double earlier_seconds_ = 0;
};

}  // namespace

Trained run_epochs(std::span<Student> students, Method& method, const Course& course,
                   const Monitor& monitor) {
  return EpochLoop(students, method, course, monitor).run();
}

}  // namespace cosen
