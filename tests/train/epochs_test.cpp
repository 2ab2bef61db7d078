#include "train/epochs.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <numeric>

namespace cosen {
namespace {

using testing::ElementsAre;

/// The sizes of one epoch's batches.
std::vector<std::size_t> batch_sizes(int samples, int batch_size) {
  const Network network{.input = {1, 1, 1}, .layers = {{"fc", Dense{2}, Network::source}}};
  const Recipe recipe =
      make_recipe(Start::head, samples, 1, {.epochs = 1, .batch_size = batch_size});
  const Rows features = Rows::Ones(samples, 1);
  const BatchMaker batch = batches_of(features);
  std::vector<std::size_t> sizes;
  Student student{Engine(network, zero_weights(network), Learning{recipe.optimiser}),
                  std::vector<ClassId>(samples),
                  batch,
                  [&](auto chosen, double, Random&) {
                    sizes.push_back(chosen.size());
                    return batch(chosen);
                  },
                  {.training = Indices(samples)}};
  student.labels.front() = 1;
  std::ranges::iota(student.roles.training, 0);
  const std::vector<int> counts{samples - 1, 1};
  run_epochs({&student, 1}, *make_method({.method = "ce"}, counts, {.counts = counts}), {recipe},
             {});
  return sizes;
}

TEST(Epochs, TheLastTwoBatchesShareWhatIsLeftOver) {
  EXPECT_THAT(batch_sizes(16, 8), ElementsAre(8, 8));
  EXPECT_THAT(batch_sizes(18, 8), ElementsAre(8, 5, 5));
  EXPECT_THAT(batch_sizes(3, 8), ElementsAre(3));
}

TEST(Epochs, ASampleIsAloneOnlyInBatchesOfOne) {
  EXPECT_THAT(batch_sizes(7, 2), testing::UnorderedElementsAre(2, 2, 3));
  EXPECT_THAT(batch_sizes(4, 3), ElementsAre(2, 2));
  EXPECT_THAT(batch_sizes(3, 1), ElementsAre(1, 1, 1));
}

TEST(Epochs, AMixedImageBelongsToBothClassesByTheirShares) {
  const Network network{.input = {1, 1, 1}, .layers = {{"fc", Dense{2}, Network::source}}};
  const Recipe recipe = make_recipe(Start::head, 2, 1, {.epochs = 200, .weight_decay = 0});
  const std::array<std::uint8_t, 2> pixels{0, 255};
  const BatchMaker batch = [&](std::span<const std::size_t> chosen) {
    ImageBatch images{.shape = network.input};
    for (const std::size_t sample : chosen) images.images.push_back(&pixels.at(sample));
    return images;
  };
  const auto mixed = [&](auto chosen, double, auto&&...) {
    auto images = std::get<ImageBatch>(batch(chosen));
    images.mix.opacity = 0.25;
    return images;
  };
  Student student{Engine(network, zero_weights(network), Learning{recipe.optimiser}),
                  {0, 1},
                  batch,
                  mixed,
                  {.training = {0, 1}}};
  const std::vector<int> counts{1, 1};
  const Trained trained = run_epochs(
      {&student, 1}, *make_method({.method = "ce"}, counts, {.counts = counts}), {recipe}, {});
  // No model's loss can fall below the entropy of the shares.
  EXPECT_NEAR(trained.epochs.back().loss, -0.25 * std::log(0.25) - 0.75 * std::log(0.75), 1e-3);
}

}  // namespace
}  // namespace cosen
