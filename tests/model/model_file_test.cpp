#include "model/model_file.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "core/files.h"
#include "model/samples.h"
#include "model/seal.h"
#include "support/scratch.h"

namespace cosen {
namespace {

class ModelFile : public testing::Test {
 protected:
  ModelFile() {
    save_classifier(sample_classifier(), path);
    bytes = MappedFile(path).bytes();
  }

  auto loading(const std::string& content) const {
    return [this, content] { load_classifier(scratch.write("other.safetensors", content)); };
  }

  /// Loads the file as someone would leave it who changed it and set the checksum anew.
  auto loading_after(const std::function<void(Safetensors&)>& change) const {
    Safetensors content = parse_safetensors(bytes, path);
    change(content);
    seal(content);
    return loading(serialise(content));
  }

  auto loading_with(const std::string& text, const std::string& replacement) const {
    return loading_after([&](Safetensors& content) {
      std::string& description = content.metadata.at("cosen.classifier");
      description.replace(description.find(text), text.size(), replacement);
    });
  }

  Scratch scratch;
  std::filesystem::path path = scratch / "model.safetensors";
  std::string bytes;
};

TEST_F(ModelFile, EveryFieldComesBackExactly) {
  const Classifier saved = sample_classifier();
  const Classifier loaded = load_classifier(path);
  EXPECT_EQ(loaded.network, saved.network);
  EXPECT_EQ(loaded.weights, saved.weights);
  EXPECT_EQ(loaded.class_names, saved.class_names);
  EXPECT_EQ(loaded.training_counts, saved.training_counts);
  EXPECT_EQ(loaded.preprocessing, saved.preprocessing);
  EXPECT_EQ(loaded.method, saved.method);
  EXPECT_TRUE(loaded.costs == saved.costs);

  // Bindings name every field, so that one added to a struct cannot be forgotten here.
  const auto& [goal, rule, scale, bias, offsets, thresholds, unsure_below, outputs, labels] =
      loaded.decider;
  EXPECT_EQ(rule, saved.decider.rule);
  EXPECT_EQ(scale, saved.decider.scale);
  EXPECT_TRUE(bias == saved.decider.bias);
  EXPECT_TRUE(offsets == saved.decider.offsets);
  EXPECT_TRUE(thresholds == saved.decider.thresholds);
  EXPECT_EQ(unsure_below, saved.decider.unsure_below);
  EXPECT_TRUE(outputs == saved.decider.held_out_outputs);
  EXPECT_EQ(labels, saved.decider.held_out_labels);

  const auto& [objective, costs, floors, confidence, unsure, counts, stated_shares] = goal;
  EXPECT_EQ(objective, saved.decider.goal.objective);
  EXPECT_TRUE(costs == saved.decider.goal.costs);
  EXPECT_EQ(floors, saved.decider.goal.floors);
  EXPECT_EQ(confidence, saved.decider.goal.confidence);
  EXPECT_EQ(unsure, saved.decider.goal.unsure);
  EXPECT_EQ(counts, saved.decider.goal.counts);
  EXPECT_TRUE(stated_shares == saved.decider.goal.stated_shares);
}

TEST_F(ModelFile, AbsentPartsStayAbsent) {
  Classifier plain = sample_classifier();
  plain.preprocessing = {{8, 6, 3}};
  plain.decider = make_decider(make_goal({}, plain.class_names, plain.training_counts),
                               Rule::argmax, Vector::Zero(2), {});
  save_classifier(plain, path);
  const Classifier loaded = load_classifier(path);
  EXPECT_EQ(loaded.preprocessing, plain.preprocessing);
  EXPECT_EQ(loaded.decider.goal.costs.size(), 0);
  EXPECT_EQ(loaded.decider.held_out_outputs.size(), 0);
}

TEST_F(ModelFile, ARunFolderOpensAndSavesToTheSameBytes) {
  save_classifier(load_classifier(scratch.root()), scratch / "again");
  EXPECT_EQ(MappedFile(scratch / "again").bytes(), bytes);
}

TEST_F(ModelFile, AFolderWithoutAModelIsNamed) {
  std::filesystem::remove(path);
  EXPECT_THAT([&] { load_classifier(scratch.root()); }, fails_with(path.string(), "No such file"));
}

TEST_F(ModelFile, ACutFileIsRefused) {
  EXPECT_THAT(loading(bytes.substr(0, bytes.size() - 1)),
              fails_with("other.safetensors", "cut short"));
}

TEST_F(ModelFile, AChangedBitIsRefusedWhereverItIs) {
  constexpr std::size_t stride = 13;
  for (std::size_t at = 0; at < bytes.size(); at += stride) {
    std::string altered = bytes;
    altered[at] ^= 1;
    EXPECT_THAT(loading(altered), fails_with("other.safetensors")) << "byte " << at;
  }
}

TEST_F(ModelFile, ANewerFormatAsksForANewerCosen) {
  EXPECT_THAT(loading_after([](Safetensors& content) { content.metadata["cosen.format"] = "2"; }),
              fails_with("model format 2", "newer cosen"));
}

TEST_F(ModelFile, ANewerFormatIsNamedWhateverElseItChanges) {
  EXPECT_THAT(loading(serialise({.metadata = {{"cosen.format", "10"}}})),
              fails_with("model format 10", "newer cosen"));
}

TEST_F(ModelFile, AFormatThatNeverWasIsDamage) {
  for (const char* format : {"", "0", "-1", "one", "1x"}) {
    EXPECT_THAT(
        loading_after([&](Safetensors& content) { content.metadata["cosen.format"] = format; }),
        fails_with("damaged", "no model format"))
        << format;
  }
}

TEST_F(ModelFile, ForeignWeightsAreNoModel) {
  EXPECT_THAT(loading(serialise(to_safetensors(sample_classifier().weights))),
              fails_with("not a cosen model", "--weights"));
}

TEST_F(ModelFile, ARightChecksumDoesNotExcuseAWrongDescription) {
  const std::vector<std::array<std::string, 3>> changes{
      {R"("007")", R"("007","extra")", "3 class names"},
      {"[90,3]", "[90]", "1 training counts"},
      {"[90,3]", "[90,-3]", "negative"},
      {"[100,4]", "[100,4,1]", "3 classes in the goal"},
      {"[0,1,0]", "[0,2,0]", "decision rule"},
      {R"("class":1)", R"("class":2)", "decision rule"},
      {R"("height":16)", R"("height":9000000)", "9000000 pixels"},
      {R"("height":8)", R"("height":9000000)", "9000000 pixels"},
      {R"("height":16)", R"("height":4294967312)", "out of range"},
      {R"("kernel":1)", R"("kernel":1.5)", "not whole"},
      {"[90,3]", "[90,1e300]", "not whole"},
      {R"("floors":[)", R"("floors":[{"class":0,"recall":0.5},{"class":0,"recall":0.5},)",
       "more floors"},
      {R"("left":1)", R"("left":2147483647)", "crop"},
      {R"("low":-0.1)", R"("low":5000)", "window"},
      {R"("shortcut":0)", R"("shortcut":70)", "norm"},
      {R"("stride":2)", R"("stride":0)", "stem"},
      {R"("outputs":5)", R"("outputs":6)", "has the dimensions"},
      {"max_pool", "attention", "attention"},
      {R"("method":"cosen")", R"("method":4)", "description cannot be read"}};
  for (const auto& [text, replacement, cause] : changes) {
    EXPECT_THAT(loading_with(text, replacement), fails_with("not a valid model", cause))
        << replacement;
  }
}

TEST_F(ModelFile, AModelOfVectorsStatesOnlyTheirLengthWhichMustBeTheNetworks) {
  bytes = classifier_bytes(sample_vector_classifier());
  EXPECT_EQ(parse_classifier(bytes, "model").preprocessing, Preprocessing{.vector_length = 3});
  const auto with_length = [&](const std::string& length) {
    return loading_with(R"("preprocessing":{"vector_length":3})",
                        R"("preprocessing":{"vector_length":)" + length + '}');
  };
  EXPECT_THAT(with_length("2"), fails_with("cannot take vectors of 2"));
  EXPECT_THAT(with_length("-3"), fails_with("cannot take vectors of -3"));
  EXPECT_THAT(with_length("0"), fails_with("not a valid model"));
  EXPECT_THAT(with_length("3.5"), fails_with("vector_length", "not whole"));
  EXPECT_THAT(with_length("4294967299"), fails_with("vector_length", "out of range"));
}

TEST_F(ModelFile, ARightChecksumDoesNotExcuseWrongTensors) {
  EXPECT_THAT(loading_after([](Safetensors& content) { content.tensors.erase("norm.bias"); }),
              fails_with("\"norm.bias\" is missing"));
  EXPECT_THAT(loading_after([](Safetensors& content) { content.tensors.erase("cosen.costs"); }),
              fails_with("\"cosen.costs\" is missing"));
  EXPECT_THAT(
      loading_after([](Safetensors& content) { content.tensors["cosen.costs"].dimensions = {4}; }),
      fails_with("F64 with 2 dimensions"));
  EXPECT_THAT(
      loading_after([](Safetensors& content) { content.tensors["more"] = {"I8", {1}, "a"}; }),
      fails_with("\"more\" should be F32"));
}

TEST_F(ModelFile, AnEmptyTensorCannotClaimAnyDimension) {
  constexpr std::int64_t vast = 1LL << 60;
  for (const Dimensions& dimensions : {Dimensions{0, vast}, Dimensions{vast, 0}}) {
    const auto claim = [&](Safetensors& content) {
      content.tensors["cosen.decider.held_out_outputs"] = {"F32", dimensions};
    };
    EXPECT_THAT(loading_after(claim), fails_with("is empty, yet"));
  }
}

TEST_F(ModelFile, FewWeightsCannotCallForVastFeatureMapsOrMatrices) {
  const auto saving = [&](const std::vector<Layer>& layers) {
    Classifier classifier = sample_classifier();
    classifier.network.layers = layers;
    classifier.weights = zero_weights(classifier.network);
    return [this, classifier] { save_classifier(classifier, path); };
  };
  const Layer mean{"mean", AveragePool{1}, Network::source};
  EXPECT_THAT(saving({mean, {"spread", AveragePool{9000}, 0}, {"fc", Dense{2}, 0}}),
              fails_with("spread", "limit is 64"));
  EXPECT_THAT(saving({mean, {"fc", Dense{10'001}, 0}}), fails_with("10001 classes"));
}

TEST_F(ModelFile, ADivergedModelDoesNotReplaceAGoodOne) {
  Classifier diverged = sample_classifier();
  diverged.weights.at("conv.weight").values[3] = NAN;
  EXPECT_THAT([&] { save_classifier(diverged, path); }, fails_with("conv.weight", "not finite"));
  EXPECT_EQ(MappedFile(path).bytes(), bytes);
}

}  // namespace
}  // namespace cosen
