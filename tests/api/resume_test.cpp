/// Runs that are stopped and continued.
#include <sys/resource.h>

#include <csignal>

#include "api/fixture.h"
#include "train/checkpoint.h"
#include "train/record.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::Pair;

struct Stopped {};

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  rlimit before_{};
};

class Resume : public ApiTest {
 protected:
  Resume() {
    options.output = {.out = out};
    options.plan.epochs = 3;
    options.resume = true;
  }

  /// Trains until `reports` reports of progress have come from tasks whose names start with
  /// `task`. Returns false if the run ended sooner.
  bool stop_after(int reports, std::string_view task = "Training") {
    const auto count_down = [&](std::string_view name, double done) {
      if (name.starts_with(task) && done < 1 && --reports == 0) throw Stopped();
    };
    try {
      train(data, options, {.progress = count_down});
    } catch (const Stopped&) {
      return true;
    }
    return false;
  }

  Results uninterrupted() const {
    TrainOptions plain = options;
    plain.output.out = scratch / "whole";
    return train(data, plain).results;
  }

  bool ends_in_the_same_model() const {
    return content_of(out / "model.safetensors") == content_of(scratch / "whole/model.safetensors");
  }

  /// Changes the saved network's record, and gives it a true checksum.
  void forge(const std::string& bytes, const std::function<void(Record&)>& change) const {
    Record record = decode_record(bytes);
    change(record);
    write_atomically(network_file, encode(record));
  }

  fs::path data = overlapping("data", 60, 30);
  fs::path out = scratch / "run";
  fs::path network_file = out / "cosen-checkpoint/network.safetensors";
};

struct Case {
  std::string method;
  /// The tasks to stop in, in their order, each after so many reports.
  std::vector<std::pair<std::string, int>> stops;
  Body body = Body::from_scratch;
  std::string optimiser;
  int threads = 1;
  std::string augment = "auto";
};

class ResumeWith : public Resume, public testing::WithParamInterface<Case> {};

TEST_P(ResumeWith, ARunStoppedAgainAndAgainEndsInTheSameModelAndFigures) {
  if (GetParam().body == Body::frozen) freeze();
  options.method.method = GetParam().method;
  options.plan.optimiser = GetParam().optimiser;
  options.plan.augment = GetParam().augment;
  options.threads = GetParam().threads;
  const Results whole = uninterrupted();

  for (const auto& [task, reports] : GetParam().stops)
    ASSERT_TRUE(stop_after(reports, task)) << task;
  const Results resumed = train(data, options).results;
  EXPECT_TRUE(ends_in_the_same_model());
  EXPECT_EQ(resumed.metrics.calibration.error, whole.metrics.calibration.error);
  EXPECT_EQ(resumed.training->images_trained, whole.training->images_trained);
  ASSERT_EQ(resumed.training->epochs.size(), whole.training->epochs.size());
  EXPECT_EQ(resumed.training->epochs[1].loss, whole.training->epochs[1].loss);
}

// The stops fall within epochs and at their ends.
INSTANTIATE_TEST_SUITE_P(
    Methods, ResumeWith,
    testing::Values(
        Case{"cosen", {{"Training", 4}, {"Training", 1}, {"Training", 7}}, {}, "", 2},
        Case{"cosen", {{"Training", 3}, {"Training", 6}}, {}, "muon", 2, "mix,distort"},
        Case{"cosen-paper", {{"Training", 2}, {"Training", 3}, {"Training", 6}}, {}, "adamw"},
        Case{"cosen",
             {{"Computing", 1}, {"Training", 7}, {"Cross-validating", 3}, {"Cross-validating", 20}},
             Body::frozen},
        Case{"smote", {{"Training", 6}, {"Computing", 1}, {"Training", 9}}}),
    [](const auto& each) { return std::to_string(each.index); });

TEST_F(Resume, RepeatsNoStep) {
  const auto steps = [&] {
    int count = 0;
    train(data, options, {.progress = [&](auto task, double) { count += task == "Training"; }});
    return count;
  };
  stop_after(7);
  const int rest = steps();
  options.output.out = scratch / "whole";
  EXPECT_EQ(rest, steps() - 7);
}

TEST_F(Resume, AFinishedRunGivesItsFiguresAndIsLeftAlone) {
  const Results first = train(data, options).results;
  const auto written = fs::last_write_time(out / "report.html");
  const cosen::Run again =
      train(data, options,
            {.progress = [](std::string_view task, double) { EXPECT_NE(task, "Training"); }});
  EXPECT_EQ(to_text(again.results), to_text(first));
  EXPECT_EQ(again.model.classes(), first.classes);
  EXPECT_EQ(fs::last_write_time(out / "report.html"), written);
  EXPECT_FALSE(fs::exists(network_file));

  options.seed = 1;
  EXPECT_THAT([&] { train(data, options); }, fails_with("--seed"));
  fs::remove_all(out / "cosen-checkpoint");
  EXPECT_THAT([&] { train(data, options); }, fails_with("earlier run", "--overwrite"));
}

TEST_F(Resume, OtherSettingsOrDataAreRefusedByName) {
  uninterrupted();
  stop_after(3);
  const auto with = [&](const std::function<void(TrainOptions&)>& change) {
    TrainOptions other = options;
    change(other);
    return [this, other] { train(data, other); };
  };
  EXPECT_THAT(with([](auto& o) { o.plan.epochs = 4; }), fails_with("--epochs is 4, not 3"));
  EXPECT_THAT(with([](auto& o) { o.method.method = "ce"; }),
              fails_with("--method is ce, not cosen"));
  EXPECT_THAT(with([](auto& o) { o.plan.learning_rate = 0.01; }), fails_with("--learning-rate"));
  EXPECT_THAT(with([](auto& o) { o.goal.min_recall["rare"] = 0.5; }), fails_with("rare=0.5"));
  EXPECT_THAT(with([](auto& o) { o.resume = false; }), fails_with("interrupted", "--resume"));

  fs::rename(data, scratch / "moved");
  overlapping("data", 60, 30, 1);
  EXPECT_THAT([&] { train(data, options); }, fails_with("the images differ"));
  overlapping("data", 60, 31, 1);
  EXPECT_THAT([&] { train(data, options); }, fails_with("training images is 91, not 90"));

  train(scratch / "moved", options);
  EXPECT_TRUE(ends_in_the_same_model());
}

TEST_F(Resume, OverwritingTakesNothingFromTheEarlierCheckpoint) {
  stop_after(9);
  options.seed = 1;
  options.resume = false;
  options.output.overwrite = true;
  stop_after(2);
  options.resume = true;
  train(data, options);
  uninterrupted();
  EXPECT_TRUE(ends_in_the_same_model());
}

TEST_F(Resume, ATimedRunGoesOnWithTheTimeThatIsLeft) {
  options.plan.epochs = 1000;
  options.plan.time = 1000;
  stop_after(2);
  forge(content_of(network_file), [](Record& record) { record.put("seconds", 2000); });
  EXPECT_EQ(train(data, options).results.training->epochs.size(), 1);
}

TEST_F(Resume, TheClockDrivesATimedRunsSchedule) {
  options.plan.epochs = 1000;
  options.plan.time = 1000;
  stop_after(20);
  forge(content_of(network_file), [](Record& record) { record.put("seconds", 500); });
  const auto stop_at_once = [](std::string_view task, double done) {
    if (task != "Training") return;
    EXPECT_GT(done, 0.5);
    throw Stopped();
  };
  EXPECT_THROW(train(data, options, {.progress = stop_at_once}), Stopped);
}

TEST_F(Resume, ATimedRunKeepsItsPlanOnOtherThreads) {
  options.plan = {.image_size = 128, .time = 60, .batch_size = 2};
  const auto network_with = [&](int threads, const fs::path& folder) {
    options.threads = threads;
    options.output.out = folder;
    EXPECT_TRUE(stop_after(1));
    return Checkpoint::settings_in(folder).at("--model");
  };
  EXPECT_EQ(network_with(2, scratch / "fresh"), "wide");
  EXPECT_EQ(network_with(1, out), "compact");
  EXPECT_EQ(network_with(2, out), "compact");
  EXPECT_EQ(network_with(2, out), "compact");
}

TEST_F(Resume, AFullDiskLosesNothing) {
  uninterrupted();
  stop_after(3);
  std::vector<std::string> warnings;
  {
    const FileSizeLimit limit(100'000);
    const Monitor monitor{.warn = [&](std::string_view line) { warnings.emplace_back(line); }};
    EXPECT_THAT([&] { train(data, options, monitor); },
                fails_with("model.safetensors", "--resume"));
  }
  EXPECT_THAT(warnings, mention("network.safetensors"));
  EXPECT_FALSE(fs::exists(out / "model.safetensors"));
  train(data, options);
  EXPECT_TRUE(ends_in_the_same_model());
}

TEST_F(Resume, ADivergedRunNamesTheCauseAndGoesOnAtALowerRate) {
  options.plan.epochs = 8;
  options.plan.learning_rate = options.plan.weight_decay.emplace(10) * 10;
  EXPECT_THAT([&] { train(data, options); }, fails_with("diverged", "below 100", "--resume"));
  EXPECT_FALSE(fs::exists(out / "model.safetensors"));

  options.plan.learning_rate = 1e-4;
  std::vector<std::string> notes;
  train(data, options, {.note = [&](std::string_view line) { notes.emplace_back(line); }});
  EXPECT_THAT(notes, mention("Resuming"));
}

TEST_F(Resume, ADamagedOrForgedCheckpointIsRefused) {
  // By the last epoch, an earlier one is kept as the best.
  const auto stop_late = [](std::string_view task, double done) {
    if (task == "Training" && done > 0.7) throw Stopped();
  };
  EXPECT_THROW(train(data, options, {.progress = stop_late}), Stopped);
  const std::string good = content_of(network_file);
  const auto refused = fails_with("network.safetensors", "--overwrite");
  const auto resume = [&] { train(data, options); };

  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  for (const std::string& bytes : {std::string(), good.substr(0, good.size() / 2), flipped}) {
    write_atomically(network_file, bytes);
    EXPECT_THAT(resume, refused);
  }
  const std::vector<std::function<void(Record&)>> forgeries{
      [](Record& record) { record.put("step", 1e12); },
      [](Record& record) { record.put("images trained", NAN); },
      [](Record& record) { record.put("best/outputs", Rows(Rows::Zero(1, 2))); },
      [](Record& record) { record.numbers["epochs/rate"].clear(); },
      [](Record& record) { record.numbers["method/log_costs"].push_back(0); },
      [](Record& record) { record.tensors.erase("best/weights/fc.bias"); },
      [](Record& record) { record.tensors["student 0/fc.bias"] = {{1}, {0}}; },
      [](Record& record) { record.tensors["student 0/fc.bias"].values[0] = NAN; },
      [](Record& record) { record.tensors["epochs/costs 0"] = {{1}, {0}}; },
  };
  for (const auto& forgery : forgeries) {
    forge(good, forgery);
    EXPECT_THAT(resume, refused) << &forgery - forgeries.data();
  }
}

TEST_F(Resume, TheReportNamesTheOptimiserThatTheHeadUsed) {
  freeze();
  options.method.method = "sosr";
  options.data.test = overlapping("test", 5, 5, 1);
  EXPECT_THAT(train(data, options).results.provenance.settings,
              Contains(Pair("optimiser", "adamw")));
}

}  // namespace
}  // namespace cosen
