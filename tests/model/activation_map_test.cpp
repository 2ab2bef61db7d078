#include "model/activation_map.h"

#include <gtest/gtest.h>

#include <array>

#include "nn/catalogue.h"

namespace cosen {
namespace {

/// Its first class scores the mean of red, and its second the mean of green.
Classifier red_or_green(Shape shape) {
  Classifier classifier{{.input = shape,
                         .layers = {{"conv", Convolution{2, 1}, Network::source},
                                    {"pool", AveragePool{}, 0},
                                    {"fc", Dense{2}, 1}}}};
  classifier.weights = zero_weights(classifier.network);
  classifier.weights["conv.weight"].values = {1, 0, 0, 0, 1, 0};
  classifier.weights["fc.weight"].values = {1, 0, 0, 1};
  return classifier;
}

TEST(ActivationMaps, PointAtWhatSpokeForTheClass) {
  const Shape shape{2, 3, 3};
  // Black, black, red; green, white, black.
  const std::array<std::uint8_t, 18> pixels{0, 0,   0, 0,   0,   0,   255, 0, 0,
                                            0, 255, 0, 255, 255, 255, 0,   0, 0};
  const Rows red{{0, 0, 0.5}, {-0.5, 0, 0}};
  ActivationMaps maps(red_or_green(shape));
  const Rows found = maps.of({shape, {pixels.data()}}, 0);
  ASSERT_EQ(found.rows(), 2);
  ASSERT_EQ(found.cols(), 3);
  EXPECT_TRUE(found.isApprox(red, 1e-5F)) << found;
  EXPECT_TRUE(maps.of({shape, {pixels.data()}}, 1).isApprox(-red, 1e-5F));
}

TEST(ActivationMaps, AverageToTheClassesLeadInARealNetwork) {
  const Shape shape{24, 32, 1};
  std::vector<std::uint8_t> pixels(shape.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = i * i % 251;
  const ImageBatch image{shape, {pixels.data()}};
  Classifier classifier{make_network("resnet32", shape, 3)};
  classifier.weights = initial_weights(classifier.network, 1);

  const Rows outputs = Engine(classifier.network, classifier.weights).infer(image).outputs;
  const Rows map = ActivationMaps(classifier).of(image, 2);
  EXPECT_EQ(map.rows(), 6);
  EXPECT_EQ(map.cols(), 8);
  EXPECT_NEAR(map.mean(), outputs(0, 2) - outputs.mean(), 1e-3 * outputs.norm());
}

TEST(ActivationMaps, AreEmptyWithoutAGlobalMean) {
  const Shape shape{2, 2, 3};
  Classifier classifier = red_or_green(shape);
  classifier.network.layers[1].operation = MaxPool{};
  const std::array<std::uint8_t, 12> pixels{};
  EXPECT_EQ(ActivationMaps(classifier).of({shape, {pixels.data()}}, 0).size(), 0);
}

}  // namespace
}  // namespace cosen
