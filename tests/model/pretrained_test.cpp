#include "model/pretrained.h"

#include <gtest/gtest.h>

#include "model/model_file.h"
#include "model/samples.h"
#include "nn/catalogue.h"
#include "support/scratch.h"

namespace cosen {
namespace {

Weights zero_weights(std::string_view name, int classes) {
  Weights weights;
  for (const auto& [tensor, dimensions] :
       weight_dimensions(make_network(name, {224, 224, 3}, classes))) {
    std::size_t size = 1;
    for (const std::int64_t dimension : dimensions) size *= dimension;
    weights[tensor] = {dimensions, std::vector<float>(size)};
  }
  return weights;
}

StartingPoint open_saved(const Weights& weights) {
  const Scratch scratch;
  return open_weights(scratch.write("timm.safetensors", serialise(to_safetensors(weights))));
}

auto adopting(const Weights& given) {
  return [given] { adopt(sample_network(2), given, 0); };
}

TEST(OpenWeights, TensorsTellTheNetworkWhateverItsClasses) {
  EXPECT_EQ(open_saved(zero_weights("resnet18", 7)).network.name, "resnet18");
  const StartingPoint start = open_saved(zero_weights("resnet34", 1000));
  EXPECT_EQ(start.network.name, "resnet34");
  EXPECT_FALSE(start.preprocessing);
}

TEST(OpenWeights, ADeeperOrWiderRelativeIsNotTakenForAKnownNetwork) {
  Weights weights = zero_weights("resnet18", 2);
  weights["bn1.bias"] = {{1}, {0}};
  EXPECT_THAT([&] { open_saved(weights); }, fails_with("timm.safetensors", "[1], not [64]"));
  weights["layer1.2.bn1.bias"] = {{1}, {0}};
  EXPECT_THAT([&] { open_saved(weights); }, fails_with("no network", "resnet50"));
}

TEST(OpenWeights, AnEarlierRunBringsItsNetworkAndPreprocessing) {
  const Scratch scratch;
  const Classifier earlier = sample_classifier();
  save_classifier(earlier, scratch / "model.safetensors");
  const StartingPoint start = open_weights(scratch.root());
  EXPECT_EQ(start.network, earlier.network);
  EXPECT_EQ(start.weights, earlier.weights);
  EXPECT_EQ(start.preprocessing, earlier.preprocessing);
}

TEST(Adopt, OnlyTheLastLayerIsNew) {
  const Weights given = initial_weights(sample_network(2), 1);
  for (const int classes : {2, 7}) {
    Weights adopted = adopt(sample_network(classes), given, 2);
    EXPECT_EQ(adopted.at("fc.weight").dimensions, (Dimensions{classes, 5}));
    EXPECT_EQ(adopted.at("fc.bias").values.size(), classes);
    EXPECT_NE(adopted.at("fc.weight"), given.at("fc.weight"));
    for (const char* name : {"fc.weight", "fc.bias"}) adopted[name] = given.at(name);
    EXPECT_EQ(adopted, given);
  }
}

TEST(Adopt, AConvolutionOverTheWholeInputBecomesADenseLayer) {
  const Weights dense = initial_weights(sample_network(2), 1);
  Weights given = dense;
  given.at("hidden.weight").dimensions = {5, 4, 2, 2};
  EXPECT_EQ(adopt(sample_network(2), given, 0).at("hidden.weight"), dense.at("hidden.weight"));
}

TEST(Adopt, ATensorThatDoesNotFitIsNeverReplacedByARandomOne) {
  const Weights good = initial_weights(sample_network(2), 1);
  Weights given = good;
  given.erase("stem.bias");
  EXPECT_THAT(adopting(given), fails_with("do not fit sample", "\"stem.bias\" is missing"));
  given = good;
  given.at("hidden.weight").dimensions = {16, 5};
  EXPECT_THAT(adopting(given), fails_with("[16, 5], not [5, 16]"));
  given = good;
  given["deeper.bias"] = good.at("stem.bias");
  EXPECT_THAT(adopting(given), fails_with("\"deeper.bias\" belongs to no layer"));
  given = good;
  given.at("norm.running_var").values[1] = -1;
  EXPECT_THAT(adopting(given), fails_with("negative variance"));
}

}  // namespace
}  // namespace cosen
