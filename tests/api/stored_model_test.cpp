// tests/api/stored holds a model in each format that cosen has written, with some pictures and what
// the model made of them at the time. These files never change.

#include <random>
#include <sstream>

#include "api/fixture.h"
#include "core/table.h"
#include "data/array_bytes.h"
#include "model/model_file.h"
#include "model/samples.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(int format) {
  return fs::path(COSEN_TESTS_FOLDER) / "api" / "stored" / fmt::format("format-{}", format);
}

/// 12-bit pictures of three overlapping classes in turn: a slope down, a slope across, and none.
std::string slopes(int count, unsigned seed) {
  constexpr int height = 12;
  constexpr int width = 10;
  std::mt19937 random(seed);
  std::vector<std::uint16_t> values;
  for (int image = 0; image < count; ++image) {
    const unsigned down = random() % 100 + (image % 3 == 0 ? 70 : 0);
    const unsigned across = random() % 100 + (image % 3 == 1 ? 70 : 0);
    for (int at = 0; at < height * width; ++at) {
      values.push_back(300 + down * (at / width) + across * (at % width) + random() % 400);
    }
  }
  return npy("<u2", fmt::format("({}, {}, {})", count, height, width),
             {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])});
}

class StoredModel : public ApiTest {
 protected:
  /// Trains every type of layer, towards a goal that fills every field of the file.
  Model train_with_every_part() {
    constexpr int rounds = 60;
    std::string labels;
    for (int round = 0; round < rounds; ++round) labels += "downcôt0007";
    scratch.write("y.npy", npy("|S4", fmt::format("({},)", 3 * rounds), labels));
    options.plan = {.weights = saved(Model(sample_classifier()), "start"),
                    .freeze = "none",
                    .epochs = 150,
                    .batch_size = 16,
                    .learning_rate = 0.01,
                    .augment = "none"};
    options.data.crop = "1,2,6,8";
    options.goal = {
        .costs = scratch.write("costs.csv", ",down,côt,0007\ndown,0,1,2\ncôt,1,0,1\n0007,3,5,0\n"),
        .min_recall = {{"côt", 0.8}},
        .confidence = 0.8,
        .shares = "down=0.5,côt=0.1,0007=0.4",
        .unsure = 0.3};
    return train(scratch.write("x.npy", slopes(3 * rounds, 1)), options).model;
  }

  std::string predictions_in(const fs::path& folder, const GoalOptions& goal) const {
    const Model model = Model::load(folder).with_goal(goal);
    std::ostringstream text;
    PredictionWriter writer(text, PredictionFormat::csv, model.classes(),
                            {.unsure = true, .probabilities = true});
    for (Prediction& prediction : predict(model, folder / "pictures.npy")) {
      prediction.name = fs::path(prediction.name).filename();
      writer.write(prediction);
    }
    return text.str();
  }

  void store_a_new_model(const fs::path& folder) {
    fs::create_directories(folder);
    train_with_every_part().save(folder / model_file_name);
    write_atomically(folder / "pictures.npy", slopes(12, 2));
    for (const auto& [file, goal] : uses)
      write_atomically(folder / file, predictions_in(folder, goal));
  }

  /// Another goal is fitted to the held-out outputs, which prediction otherwise leaves unread.
  const std::map<std::string, GoalOptions> uses{
      {"predictions.csv", {}},
      {"predictions-balanced.csv", {.objective = "balanced", .shares = "equal"}}};
};

/// Numbers may differ in their last digits, since processors round differently.
void expect_same_cells(const Table& found, const Table& expected) {
  ASSERT_EQ(found.rows.size(), expected.rows.size());
  for (std::size_t i = 0; i < expected.rows.size(); ++i) {
    const std::vector<std::string>& cells = expected.rows[i].cells;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string_view cell = found.rows[i].cell(column);
      if (cell == cells[column]) continue;
      const std::string place = expected.place(expected.rows[i]);
      EXPECT_NEAR(parse_number(cell, found, place), parse_number(cells[column], expected, place),
                  1e-3)
          << place;
    }
  }
}

TEST_F(StoredModel, OfEachFormatPredictsAsItDid) {
  for (int format = 1; format <= model_format; ++format) {
    for (const auto& [file, goal] : uses) {
      expect_same_cells(read_table(scratch.write(file, predictions_in(folder_of(format), goal))),
                        read_table(folder_of(format) / file));
    }
  }
}

TEST_F(StoredModel, OfTodaysFormatUsesEveryPartOfIt) {
  if (!fs::exists(folder_of(model_format))) {
    store_a_new_model(folder_of(model_format));
    FAIL() << "A new format needs a stored model. Commit " << folder_of(model_format);
  }
  const Classifier stored = load_classifier(folder_of(model_format));
  std::set<std::size_t> layer_types;
  for (const Layer& layer : stored.network.layers) layer_types.insert(layer.operation.index());
  EXPECT_EQ(layer_types.size(), std::variant_size_v<Operation>);
  EXPECT_TRUE(stored.preprocessing.crop && stored.preprocessing.window);

  const MappedFile file(folder_of(model_format) / model_file_name);
  for (const auto& [name, tensor] : parse_safetensors(file.bytes(), "").tensors) {
    EXPECT_FALSE(tensor.bytes.empty()) << name;
  }
}

}  // namespace
}  // namespace cosen
