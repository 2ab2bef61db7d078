// Data as people really have it, from the files to the report.

#include <fmt/format.h>

#include "api/fixture.h"
#include "data/canvas_files.h"
#include "model/model_file.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using vips::VImage;

class Inputs : public ApiTest {
 protected:
  /// A different picture each time: noise around one shade.
  Canvas noise(int shade, Shape shape = {8, 8, 1}) {
    return Canvas(shape, shade).add_noise(12, random);
  }

  void put(const VImage& image, const fs::path& name, const std::string& settings = "") const {
    fs::create_directories((scratch / name).parent_path());
    save(image, scratch / name, settings);
  }

  void expect_to_learn(const fs::path& data) {
    options.plan.epochs = 15;
    options.plan.batch_size = 8;
    const Model model = train(data, options).model;
    for (const Prediction& prediction : predict(model, data)) {
      EXPECT_EQ(prediction.label, fs::path(prediction.name).parent_path().filename())
          << prediction.name << prediction.problem;
    }
    saved(model, "model");
  }

  Random random{1};
};

TEST_F(Inputs, AListSortedByClassIsSplitInProportion) {
  dark_and_light("data", 60, 20);
  std::string list = "path,label\n";
  for (int image = 0; image < 80; ++image) {
    list += fmt::format("data/{0}/picture-{1}.pgm,{0}\n", image < 60 ? "dark" : "light", image);
  }
  const Results results = train(scratch.write("list.csv", list), options).results;
  EXPECT_GT(class_named(results, "light").images, 0);
  EXPECT_EQ(class_named(results, "dark").images, 3 * class_named(results, "light").images);
}

TEST_F(Inputs, PatientsFromAColumnOrAFileNameAreMeasuredWhole) {
  constexpr int images_each = 7;
  std::string list = "path,label,patient\n";
  for (int image = 0; image < 12 * images_each; ++image) {
    const int patient = image / images_each;
    const std::string name = fmt::format("data/{}/p{}_{}.png", patient % 2, patient, image);
    put(to_vips(noise(20 + 18 * patient)), name);
    list += fmt::format("{},{},{}\n", name, patient % 2, patient);
  }
  EXPECT_EQ(train(scratch.write("list.csv", list), options).results.metrics.images,
            2 * images_each);
  options.data.group_by = R"(^(p\d+)_)";
  EXPECT_EQ(train(scratch / "data", options).results.metrics.images, 2 * images_each);
}

TEST_F(Inputs, BrokenFilesAreCountedInTheReportAndGetARowOfTheirOwn) {
  const fs::path data = dark_and_light("data", 10, 10);
  put(to_vips(noise(60, {64, 64, 1})), "data/dark/half.jpg");
  fs::resize_file(data / "dark/half.jpg", fs::file_size(data / "dark/half.jpg") / 2);
  scratch.write("data/dark/empty.png", "");
  scratch.write("data/light/text.jpg", "no picture");

  std::vector<std::string> lines;
  const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
  const auto [model, results] = train(data, options, {keep, keep});
  lines.resize(3);
  EXPECT_THAT(lines, testing::ElementsAre(HasSubstr("empty.png"), HasSubstr("half.jpg"),
                                          HasSubstr("text.jpg")));
  EXPECT_THAT(to_html(results), HasSubstr("Left out 3 images that could not be read"));
  const std::vector<Prediction> predictions = predict(model, data);
  EXPECT_EQ(predictions.size(), 23);
  EXPECT_EQ(std::ranges::count(predictions, "", &Prediction::problem), 20);
}

TEST_F(Inputs, EveryKindOfImageInOneFolderKeepsItsClass) {
  const auto as = [](const VImage& image, VipsInterpretation space) {
    return image.copy(VImage::option()->set("interpretation", space));
  };
  for (const auto& [name, shade] : {std::pair("dark", 50), std::pair("light", 200)}) {
    const fs::path folder = fs::path("data") / name;
    const auto picture = [&, level = shade](int channels) {
      return to_vips(noise(level, {16, 16, channels}));
    };
    put(picture(1), folder / "grey.png");
    put(picture(3), folder / "palette.png", "[palette]");
    put(picture(3).bandjoin(255), folder / "alpha.png");
    put(picture(3).colourspace(VIPS_INTERPRETATION_CMYK), folder / "cmyk.jpg");
    put(picture(3), folder / "CAPITALS.JPG");
    put(picture(3), folder / "phone.heic");
    put(as((picture(1) * 16).cast(VIPS_FORMAT_USHORT), VIPS_INTERPRETATION_GREY16),
        folder / "12-bit.png");
    put(picture(1) * 16, folder / "float.tif");
    put(picture(3), folder / "misnamed.png");
    fs::rename(scratch / folder / "misnamed.png", scratch / folder / "misnamed.jpg");
  }
  expect_to_learn(scratch / "data");
  const IntensityWindow window = load_classifier(scratch / "model").preprocessing.window.value();
  EXPECT_LE(window.low, 16 * 50);
  EXPECT_THAT(window.high, testing::AllOf(testing::Ge(16 * 200), testing::Lt(4096)));
}

TEST_F(Inputs, AMarkInTheCornerOfPicturesOfAnyShapeIsLearned) {
  for (int image = 0; image < 48; ++image) {
    const Shape shape = std::array<Shape, 3>{{{8, 80, 1}, {80, 8, 1}, {16, 16, 1}}}.at(image % 3);
    Canvas canvas = noise(60, shape);
    const bool marked = image % 2 == 0;
    if (marked) canvas.fill({0, 0, shape.width / 8, shape.height / 8}, 255);
    put(to_vips(canvas), fmt::format("data/{}/{}.png", marked ? "marked" : "plain", image));
  }
  expect_to_learn(scratch / "data");
}

TEST_F(Inputs, ArraysInMemoryAreLearnedAsPicturesOrAsVectorsAndTheModelIsKept) {
  constexpr std::size_t count = 24;
  std::vector<std::uint8_t> values;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::copy(noise(i % 3 == 0 ? 200 : 50).values, std::back_inserter(values));
    labels.emplace_back(i % 3 == 0 ? "light" : "dark");
  }
  options.plan.epochs = 15;
  options.plan.batch_size = 8;
  for (const std::vector<std::size_t>& shape :
       {std::vector<std::size_t>{count, 8, 8}, {count, 64}}) {
    const Samples samples{.inputs = {ArrayView{values.data(), shape}}, .labels = labels};
    const Model model = Model::from_bytes(train(samples, options).model.to_bytes());
    std::vector<std::string> answers;
    model.predict(samples.inputs, [&](const Prediction& one) { answers.push_back(one.label); }, 1);
    EXPECT_EQ(answers, labels) << shape.size() << " axes";
  }
}

TEST_F(Inputs, AFaultyCostFileIsRefusedBeforeTraining) {
  options.goal.costs = scratch.write("costs.csv", ",dark,light\ndark,0,1\nlight,-3,0\n");
  const fs::path data = dark_and_light("data", 5, 5);
  std::string notes;
  EXPECT_THAT(
      [&] { train(data, options, {.note = [&](std::string_view line) { notes += line; }}); },
      fails_with("costs.csv, row 3, column \"dark\""));
  EXPECT_THAT(notes, testing::Not(HasSubstr("Plan:")));
}

}  // namespace
}  // namespace cosen
