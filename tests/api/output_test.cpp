/// Run folders, what reports give away, and comparisons.
#include <nlohmann/json.hpp>
#include <set>

#include "api/fixture.h"
#include "model/model_file.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Output : public ApiTest {
 protected:
  Output() { options.output = {.out = out}; }

  fs::path data = overlapping("data", 30, 20);
  fs::path out = scratch / "run";
};

TEST_F(Output, ARunFolderHoldsTheModelTheFiguresAndTheReport) {
  const Results results = train(data, options).results;
  const auto metrics = nlohmann::json::parse(content_of(out / "metrics.json"));
  EXPECT_EQ(metrics["images_trained"], results.training.value().images_trained);
  EXPECT_EQ(metrics["source"], "untouched_slice");
  EXPECT_EQ(metrics["epochs"].size(), 2);
  EXPECT_THAT(content_of(out / "report.html"), HasSubstr("untouched slice"));
  EXPECT_THAT(Model::load(out).classes(), ElementsAre("common", "rare"));
  EXPECT_EQ(Model::load(out / "model.safetensors").classes(), results.classes);
}

TEST_F(Output, AnEarlierRunIsReplacedOnlyOnRequest) {
  train(data, options);
  const std::string first = content_of(out / "model.safetensors");
  options.seed = 1;
  EXPECT_THAT([&] { train(data, options); }, fails_with(out.string(), "--overwrite"));
  EXPECT_TRUE(content_of(out / "model.safetensors") == first);
  options.output.overwrite = true;
  train(data, options);
  EXPECT_FALSE(content_of(out / "model.safetensors") == first);
}

TEST_F(Output, AnEarlierReportIsReplacedOnlyOnRequest) {
  const Model model = train(data, options).model;
  options.output.out = scratch / "report";
  const auto evaluate = [&] { model.evaluate(data, {.output = options.output}); };
  evaluate();
  EXPECT_THAT(evaluate, fails_with("--overwrite"));
  EXPECT_THAT([&] { compare(data, {options}); }, fails_with("--overwrite"));
  options.output.overwrite = true;
  EXPECT_NO_THROW(evaluate());
}

TEST_F(Output, OnlyTrainingReplacesATrainingRun) {
  const Model model = train(data, options).model;
  const std::string report = content_of(out / "report.html");
  options.output.overwrite = true;
  const auto expect_refusals = [&] {
    EXPECT_THAT([&] { compare(data, {options}); }, fails_with("only train"));
    EXPECT_THAT([&] { model.evaluate(data, {.output = options.output}); },
                fails_with("only train"));
    EXPECT_TRUE(content_of(out / "report.html") == report);
  };
  expect_refusals();
  fs::remove(out / "model.safetensors");
  expect_refusals();
}

TEST_F(Output, AFolderInUseIsRefusedEvenWithOverwrite) {
  options.output.overwrite = true;
  int refusals = 0;
  const auto interfere = [&](std::string_view) {
    EXPECT_THAT([&] { train(data, options); }, fails_with("in use"));
    ++refusals;
  };
  train(data, options, {.note = interfere});
  EXPECT_GT(refusals, 0);
  EXPECT_TRUE(fs::exists(out / "report.html"));
}

TEST_F(Output, AFailedRunLeavesNoFolderAndAFileIsNoFolder) {
  EXPECT_THAT([&] { train(scratch / "absent", options); }, fails_with("absent"));
  EXPECT_FALSE(fs::exists(out));
  scratch.write("run", "notes");
  EXPECT_THAT([&] { train(data, options); }, fails_with(out.string()));
  EXPECT_EQ(content_of(out), "notes");
}

TEST_F(Output, WithoutPicturesNoFileIsShownOrNamed) {
  // Mistakes, an unreadable file, a duplicate, a conflict and a leak.
  options.data.test = write_classes(scratch, "test", {{"common", 9, 125}, {"rare", 9, 125}}, 1);
  scratch.write("data/rare/picture-broken.jpg", "no picture");
  fs::copy(data / "common/picture-0.pgm", data / "common/picture-again.pgm");
  fs::copy(data / "common/picture-1.pgm", data / "rare/picture-other.pgm");
  fs::copy(options.data.test / "common/picture-0.pgm", data / "common/picture-leak.pgm");
  const auto written = [&] {
    std::string all;
    for (const auto& file : fs::recursive_directory_iterator(out)) {
      if (file.is_regular_file()) all += content_of(file);
    }
    return all;
  };
  const auto shows_a_file = testing::AnyOf(HasSubstr("picture-"), HasSubstr("data:image/jpeg"));
  options.output.overwrite = true;
  train(data, options);
  EXPECT_TRUE(testing::Value(written(), shows_a_file));

  options.output.pictures = false;
  const Model model = train(data, options).model;
  EXPECT_FALSE(testing::Value(written(), shows_a_file));
  options.output.out = out / "evaluation";
  model.evaluate(data, {.output = options.output});
  EXPECT_FALSE(testing::Value(written(), shows_a_file));
}

TEST_F(Output, AWrongLabelIsShownAsDoubtful) {
  options.plan.epochs = 6;
  options.method.method = "ce";
  options.data.test = dark_and_light("test", 12, 12, 1);
  fs::rename(options.data.test / "dark/picture-3.pgm", options.data.test / "light/moved.pgm");
  const Exhibits exhibits = train(dark_and_light("easy", 60, 60), options).results.exhibits;
  ASSERT_EQ(exhibits.doubtful_labels.size(), 1);
  EXPECT_THAT(exhibits.doubtful_labels[0].name, testing::EndsWith("moved.pgm"));
  EXPECT_THAT(exhibits.doubtful_labels[0].activation, Not(testing::IsEmpty()));
  EXPECT_EQ(exhibits.feature_map.size(), 24);
}

TEST_F(Output, FrozenStagesKeepTheirWeights) {
  freeze();
  const Weights start = load_classifier(options.plan.weights).weights;
  options.output.overwrite = true;
  const auto changed_stages = [&](const char* frozen) {
    options.plan.freeze = frozen;
    train(data, options);
    std::set<std::string> stages;
    for (const auto& [name, tensor] : load_classifier(out).weights) {
      if (start.contains(name) && start.at(name) != tensor) {
        stages.insert(name.substr(0, name.find('.')));
      }
    }
    return stages;
  };
  using testing::Contains;
  EXPECT_THAT(changed_stages("all"), ElementsAre("fc"));
  EXPECT_THAT(changed_stages("layer1"),
              testing::AllOf(Not(Contains("layer1")), Contains("layer2")));
  EXPECT_THAT(changed_stages("none"), Contains("layer1"));
}

using Compare = Output;

TEST_F(Compare, EachFigureIsThatOfTrainingWithTheSameMethodAndSeed) {
  options.data.test = overlapping("test", 40, 40, 1);
  options.seed = 5;
  const Comparison comparison = compare(data, {options, {"cosen", "ce+fitted", "cosen"}, 2});
  EXPECT_THAT(comparison.seeds, ElementsAre(5, 6));
  EXPECT_EQ(comparison.source, Source::test_set);
  EXPECT_THAT(content_of(out / "report.html"), HasSubstr("ce+fitted"));

  options.output.save = false;
  options.method = {.method = "ce", .rule = "fitted"};
  options.seed = 6;
  const Standing& first = comparison.methods.at(0).standings.at(0);
  const Standing& rival = comparison.methods.at(1).standings.at(0);
  EXPECT_EQ(rival.values.at(1), train(data, options).results.metrics.balanced_accuracy.value);
  EXPECT_NEAR(rival.difference.value().value,
              (rival.values[0] + rival.values[1] - first.values[0] - first.values[1]) / 2, 1e-12);

  const Standing& twin = comparison.methods.at(2).standings.at(0);
  EXPECT_EQ(twin.values, first.values);
  EXPECT_TRUE(twin.within_noise);
}

TEST_F(Compare, RefusesWhatItCannotCompare) {
  EXPECT_THAT([&] { compare(scratch / "absent", {options, {"ce", "cosin"}}); },
              fails_with("cosin"));
  EXPECT_THAT([&] { compare(data, {options, {}}); }, fails_with("--methods"));
  EXPECT_THAT([&] { compare(data, {options, {"ce"}, 0}); }, fails_with("--seeds"));
  EXPECT_THAT([&] { compare(dark_and_light("few", 2, 1), {options}); }, fails_with("too few"));
}

}  // namespace
}  // namespace cosen
