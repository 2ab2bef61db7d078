#include "nn/network.h"

#include <functional>
#include <numeric>

#include "nn/catalogue.h"
#include "nn/weights.h"
#include "support/scratch.h"

namespace cosen {
namespace {

std::int64_t learned_numbers(const Network& network) {
  std::int64_t total = 0;
  for (const auto& [name, sizes] : weight_dimensions(network)) {
    if (name.contains("running")) continue;
    total += std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
  }
  return total;
}

TEST(Catalogue, ImageNetNetworksHaveTheirPublishedSizes) {
  const Shape photo{224, 224, 3};
  EXPECT_EQ(learned_numbers(make_network("resnet18", photo, 1000)), 11'689'512);
  EXPECT_EQ(learned_numbers(make_network("resnet34", photo, 1000)), 21'797'672);
  EXPECT_EQ(learned_numbers(make_network("resnet50", photo, 1000)), 25'557'032);
  EXPECT_EQ(learned_numbers(make_network("vgg16", photo, 1000)), 138'357'544);
  EXPECT_NEAR(multiplications(make_network("resnet18", photo, 1000)), 1.814e9, 1e6);
}

TEST(Catalogue, CompactNetworkTakesTheSmallestImages) {
  const Network network = make_network("compact", {1, 3, 1}, 2);
  EXPECT_EQ(Shapes(network)[network.last()], (Shape{1, 1, 2}));
}

TEST(Catalogue, UnknownNameSuggestsTheNearest) {
  EXPECT_THAT([] { make_network("resnet-18", {}, 2); }, fails_with("--model", "\"resnet18\"?"));
}

TEST(Shapes, ImagesTooSmallForTheNetworkAreRefused) {
  EXPECT_THAT([] { return Shapes(make_network("vgg16", {16, 16, 3}, 2)); },
              fails_with("features.30", "too small"));
}

TEST(Shapes, LayersThatDoNotFitTogetherAreRefused) {
  const auto with = [](const Layer& layer) {
    return [=] {
      return Shapes(
          {.input = {8, 8, 3}, .layers = {{"a", Convolution{4}, Network::source}, layer}});
    };
  };
  EXPECT_THAT(with({"a", Dense{2}, 0}), fails_with("same name"));
  EXPECT_THAT(with({"b", Dense{2}, 1}), fails_with("not an earlier layer"));
  EXPECT_THAT(with({"b", BatchNorm{Network::source}, 0}), fails_with("shortcut"));
  EXPECT_THAT(with({"b", Convolution{4, 3, 0}, 0}), fails_with("do not fit"));
  EXPECT_THAT(with({"b", Convolution{1 << 30}, 0}), fails_with("do not fit"));
  EXPECT_THAT(with({"b", MaxPool{}, 0, true}), fails_with("ReLU"));
}

TEST(InitialWeights, FollowTheSeed) {
  const Network network = make_network("compact", {8, 8, 3}, 2);
  EXPECT_TRUE(initial_weights(network, 1) == initial_weights(network, 1));
  EXPECT_TRUE(initial_weights(network, 1) != initial_weights(network, 2));
}

}  // namespace
}  // namespace cosen
