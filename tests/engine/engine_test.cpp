#include "engine/engine.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "core/random.h"
#include "cosen/error.h"
#include "nn/catalogue.h"

namespace cosen {
namespace {

using testing::FloatNear;
using testing::Pointwise;

/// What a network of the given input size sees of a batch, in the images' own units.
std::vector<float> seen(const ImageBatch& batch, Shape input) {
  constexpr float level = 1.0F / 255;
  const Network network{.input = input,
                        .deviation = {level, level, level},
                        .layers = {{"same", Dropout{}, Network::source}}};
  const Rows rows = Engine(network, {}).infer(batch).outputs;
  return {rows.data(), rows.data() + rows.size()};
}

std::vector<float> seen(Shape image, std::vector<std::uint8_t> pixels, Shape input,
                        const Augmentation& augmentation = {}) {
  return seen({image, {pixels.data()}, {augmentation}}, input);
}

auto near(const std::vector<float>& values) { return Pointwise(FloatNear(1e-3), values); }

TEST(Input, MirrorsAndTransposes) {
  const Shape shape{2, 2, 1};
  EXPECT_THAT(seen(shape, {1, 2, 3, 4}, shape, {.map{-1, 0, 0, 0, 1, 0}}), near({2, 1, 4, 3}));
  EXPECT_THAT(seen(shape, {1, 2, 3, 4}, shape, {.map{0, 1, 0, 1, 0, 0}}), near({1, 3, 2, 4}));
}

TEST(Input, ShiftRepeatsTheEdgeAndInterpolates) {
  const Shape shape{1, 4, 1};
  EXPECT_THAT(seen(shape, {0, 10, 20, 40}, shape, {.map{1, 0, 0.5, 0, 1, 0}}),
              near({10, 20, 40, 40}));
  EXPECT_THAT(seen(shape, {0, 10, 20, 40}, shape, {.map{1, 0, -0.25, 0, 1, 0}}),
              near({0, 5, 15, 30}));
}

TEST(Input, GreyIsRepeatedAndScaledToTheNetwork) {
  EXPECT_THAT(seen({1, 2, 1}, {10, 30}, {1, 1, 3}, {.gain{1, 2, 3}}), near({20, 40, 60}));
}

TEST(Input, IsRecolouredAboutItsMeansAndClippedAheadOfInverting) {
  const auto recoloured = [](const Recolouring& change) {
    return seen({1, 2, 3}, {10, 20, 60, 120, 120, 150}, {1, 2, 3}, {.recolouring = change});
  };
  EXPECT_THAT(recoloured({.saturation = 0}), near({30, 30, 30, 130, 130, 130}));
  EXPECT_THAT(recoloured({.contrast = 2}), near({0, 0, 40, 160, 160, 220}));
  EXPECT_THAT(recoloured({.offset{0.2F, 0, 0.6F}, .invert_above = 0.6F}),
              near({61, 20, 42, 84, 120, 0}));
  EXPECT_THAT(seen({1, 1, 1}, {10}, {1, 1, 3}, {.recolouring = Recolouring{.offset{0.2F, 0, 0}}}),
              near({61, 61, 61}));
}

TEST(Input, EachImageIsOverlaidWithTheNext) {
  const Shape shape{2, 2, 1};
  const std::vector<std::uint8_t> pixels{10, 20, 30, 40, 50, 60, 70, 80};
  const ImageBatch batch{shape, {pixels.data(), &pixels[4]}, {}, {.left = 0.5, .opacity = 0.25}};
  EXPECT_THAT(seen(batch, shape), near({10, 30, 30, 50, 50, 50, 70, 70}));
  EXPECT_EQ(batch.mix.share(), 0.125);
}

TEST(Dropout, KeepsTheMeanAndPassesTheGradientThroughTheSameMask) {
  constexpr int size = 4000;
  const Network network{
      .input = {1, 1, 1},
      .layers = {{"wide", Dense{size}, Network::source}, {"drop", Dropout{0.25}, 0}}};
  const Weights ones{{"wide.weight", {{size, 1}, std::vector<float>(size, 1)}},
                     {"wide.bias", {{size}, std::vector<float>(size)}}};
  Engine engine(network, ones, Learning{});
  const float one = 1;
  const FeatureBatch batch{&one};

  const Rows dropped = engine.forward(batch);
  EXPECT_NEAR(static_cast<double>((dropped.array() == 0).count()) / size, 0.25, 0.03);
  EXPECT_NEAR(dropped.mean(), 1, 0.04);
  engine.backward(Rows::Ones(1, size));
  EXPECT_EQ(Rows::Map(engine.gradients()["wide.bias"].values.data(), 1, size), dropped);
  engine.update(0);
  EXPECT_NE(engine.forward(batch), dropped);
  EXPECT_EQ(engine.infer(batch).outputs, Rows::Ones(1, size));
}

/// Takes steps on batches of 5, 9 and 1 images, and returns the weights.
Weights train_briefly(Engine& engine, Shape shape, float gradient_share = 1) {
  std::vector<std::uint8_t> pixels(9 * shape.size());
  std::ranges::generate(pixels, random_stream(0, "pixels"));
  for (const int count : {5, 9, 1}) {
    ImageBatch batch{shape};
    for (int i = 0; i < count; ++i) batch.images.push_back(&pixels[i * shape.size()]);
    const Rows outputs = engine.forward(batch);
    engine.backward(gradient_share * (outputs.array() - 1));
    engine.update(0.01F);
  }
  return engine.weights();
}

Weights train_briefly(const Network& network, const Learning& learning, float gradient_share = 1) {
  Engine engine(network, initial_weights(network, 0), learning);
  return train_briefly(engine, network.input, gradient_share);
}

TEST(Engine, GoesOnFromASnapshotBitForBit) {
  const Network network = make_network("compact", {12, 12, 3}, 4);
  for (const auto kind : {Optimiser::Kind::sgd, Optimiser::Kind::adamw, Optimiser::Kind::muon}) {
    const Learning learning{.optimiser = {kind}, .fresh_statistics = true};
    Engine first(network, initial_weights(network, 0), learning);
    train_briefly(first, network.input);
    Engine second(network, initial_weights(network, 1), learning);
    second.restore(first.snapshot());
    EXPECT_TRUE(train_briefly(first, network.input) == train_briefly(second, network.input));
    EXPECT_THROW(second.restore({}), Error);
  }
}

TEST(Engine, TwoEqualPeersWithHalfTheGradientEachTrainLikeOne) {
  struct Twins : Peers {
    std::vector<std::span<float>> started;
    int count() const override { return 2; }
    void start_sum(std::span<float> values) override { started.push_back(values); }
    void finish_sums() override {
      for (const std::span<float> values : std::exchange(started, {})) {
        for (float& value : values) value *= 2;
      }
    }
  } twins;
  const Network network = make_network("compact", {12, 12, 3}, 4);
  EXPECT_TRUE(train_briefly(network, {.peers = &twins}, 0.5F) == train_briefly(network, {}));
}

TEST(Engine, TrainsTheSameWeightsEveryTime) {
  const Network network = make_network("resnet32", {13, 16, 3}, 4);
  const Weights trained = train_briefly(network, {});
  EXPECT_TRUE(trained == train_briefly(network, {}));
  EXPECT_TRUE(trained != initial_weights(network, 0));
}

TEST(Engine, GradientsDoNotDependOnWhichThreadTakesATail) {
  const Network network{.input = {12, 12, 16},
                        .layers = {{"winograd", Convolution{64, 3, 1}, Network::source},
                                   {"norm", BatchNorm{}, 0},
                                   {"patches", Convolution{16, 3, 2}, 1},
                                   {"direct", Convolution{4, 1, 1, true}, 2},
                                   {"pool", AveragePool{}, 3},
                                   {"fc", Dense{2}, 4}}};
  // Enough for the dense layer to have tails too.
  const Rows pixels = Rows::Random(384, network.input.size());
  FeatureBatch batch;
  for (const auto& row : pixels.rowwise()) batch.push_back(row.data());
  const ThreadLimit threads(2);
  const auto gradients = [&] {
    Engine engine(network, initial_weights(network, 0), Learning{});
    engine.backward(Rows(engine.forward(batch)));
    return engine.gradients();
  };
  // Within another team a thread is alone, so the first lane runs first and takes every tail.
  Weights alone;
  on_threads(2, [&](int index) {
    if (index == 0) alone = gradients();
  });
  EXPECT_TRUE(alone == gradients());
}

TEST(Engine, MuonLeavesFiltersAloneThatHaveNoGradient) {
  const Network network = make_network("compact", {12, 12, 3}, 4);
  const Weights start = initial_weights(network, 0);
  const Weights end = train_briefly(network, {{Optimiser::Kind::muon, 0.1F}}, 0);
  EXPECT_TRUE(end.at("layer2.conv.weight") == start.at("layer2.conv.weight"));
  EXPECT_FALSE(end.at("fc.weight") == start.at("fc.weight"));
}

TEST(Engine, NeedsLittleMoreForAnImageThanTheConvolutionsOutputs) {
  const Network network = make_network("resnet50", {224, 224, 3}, 2);
  const Engine engine(network, zero_weights(network), Learning{});
  const double convolutions = 11.1e6 * sizeof(float);
  EXPECT_LT((engine.training_bytes(512, 1) - engine.training_bytes(256, 1)) / 256,
            1.1 * convolutions);
}

TEST(Engine, CountsEveryThreadsGradientsWhereInferenceSetsThePeak) {
  // LLVM's OpenMP leaks when a team grows much larger, which the sanitizer would report.
  const ThreadLimit threads(4);
  const Network network = make_network("resnet18", {224, 224, 3}, 2);
  const Engine engine(network, zero_weights(network), Learning{});
  constexpr int many = 4096;
  // A batch of 4 gives each thread an image, and so a gradient of the 0.6 million early weights.
  EXPECT_GT(engine.training_bytes(4, many) - engine.training_bytes(1, many),
            2 * 0.6e6 * sizeof(float));
}

TEST(Engine, FrozenLayersKeepTheirWeightsAndStatistics) {
  const Network network = make_network("compact", {16, 16, 1}, 4);
  const Weights start = initial_weights(network, 0);
  const Learning learning{{.weight_decay = 0.1F}, network.last()};
  for (const auto& [name, tensor] : train_briefly(network, learning)) {
    EXPECT_EQ(tensor == start.at(name), !name.starts_with("fc.")) << name;
  }
}

}  // namespace
}  // namespace cosen
