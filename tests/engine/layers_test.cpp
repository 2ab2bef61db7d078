/// Every layer against plain loops and finite differences, on each vector width that this CPU has.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/random.h"
#include "engine/engine.h"
#include "engine/plain_network.h"

namespace cosen {
namespace {

/// Errors are measured against the largest value of their tensor.
constexpr double tolerance = 1e-4;

struct Case {
  std::string name;
  Shape input;
  int images = 0;
  /// They follow a 1x1 convolution, whose gradient shows whether they pass theirs on.
  std::vector<Layer> layers;
  int first_learning = 0;
};

std::ostream& operator<<(std::ostream& stream, const Case& test) { return stream << test.name; }

Case convolving(const std::string& name, Shape input, int images, Convolution convolution) {
  return {name, input, images, {{"layer", convolution, 0}}};
}

const std::vector<Layer> residual_block{{"bn0", BatchNorm{}, 0, true},
                                        {"conv1", Convolution{16}, 1},
                                        {"bn1", BatchNorm{}, 2, true},
                                        {"conv2", Convolution{16}, 3},
                                        {"bn2", BatchNorm{1}, 4, true},
                                        {"pool", AveragePool{}, 5},
                                        {"fc", Dense{3}, 6}};

/// The backward pass makes the wide maps again and, if they are large, the blocks' outputs too.
const std::vector<Layer> two_bottlenecks{
    {"project", Convolution{12, 1}, 0}, {"project_bn", BatchNorm{}, 1},
    {"widen1", Convolution{12, 1}, 0},  {"bn1", BatchNorm{2}, 3, true},
    {"narrow", Convolution{3, 1}, 4},   {"narrow_bn", BatchNorm{}, 5, true},
    {"widen2", Convolution{12, 1}, 6},  {"bn2", BatchNorm{4}, 7, true}};

const std::vector<Layer> norm_and_pool{
    {"bn", BatchNorm{}, 0, true}, {"pool", MaxPool{3, 2, 1}, 1}, {"conv", Convolution{5, 1}, 2}};

const std::vector<Case> cases{
    convolving("WinogradWholeTiles", {12, 12, 16}, 2, {16}),
    convolving("WinogradPartTiles", {7, 11, 32}, 3, {48}),
    convolving("WinogradPartGroups", {8, 15, 27}, 1, {45}),
    convolving("WinogradManyChannels", {4, 4, 80}, 3, {112}),
    convolving("WinogradManyTiles", {35, 33, 16}, 1, {16}),
    convolving("WinogradAnImageForEachLane", {30, 31, 32}, 6, {16}),
    convolving("StridedAnImageForEachLane", {47, 45, 3}, 6, {4, 3, 2}),
    convolving("FewChannels", {9, 5, 3}, 3, {5}),
    convolving("Strided", {9, 10, 16}, 5, {24, 3, 2}),
    convolving("StridedManyChannels", {7, 10, 67}, 5, {9, 3, 2}),
    convolving("StridedManyChannelsAnImageForEachLane", {46, 45, 64}, 3, {2, 3, 2}),
    convolving("StridedPointwise", {7, 7, 20}, 3, {33, 1, 2}),
    convolving("Stem", {23, 29, 3}, 3, {16, 7, 2}),
    convolving("SinglePixel", {1, 1, 16}, 3, {16}),
    {"BiasAndRelu", {8, 8, 16}, 3, {{"layer", Convolution{16, 3, 1, true}, 0, true}}},
    {"BatchNorm", {19, 17, 21}, 3, {{"layer", BatchNorm{}, 0, true}}},
    {"MaxPool", {7, 6, 19}, 3, {{"layer", MaxPool{}, 0}}},
    {"OverlappingMaxPool", {7, 8, 16}, 2, {{"layer", MaxPool{3, 2, 1}, 0}}},
    {"NormAndPool", {7, 8, 19}, 5, norm_and_pool},
    {"FrozenNormAndPool", {7, 8, 19}, 5, norm_and_pool, 2},
    {"NormAndPoolAtTheEnd", {7, 8, 19}, 3, {norm_and_pool[0], norm_and_pool[1]}},
    {"NormAndPoolAsAShortcut",
     {7, 8, 5},
     3,
     {norm_and_pool[0], norm_and_pool[1], norm_and_pool[2], {"sum", BatchNorm{2}, 3}}},
    {"NormThatIsPooledAndAShortcut",
     {5, 6, 19},
     3,
     {{"bn", BatchNorm{}, 0, true}, {"pool", MaxPool{3, 1, 1}, 1}, {"sum", BatchNorm{1}, 2}}},
    {"GlobalAveragePool", {3, 5, 19}, 3, {{"layer", AveragePool{}, 0}}},
    {"AdaptiveAveragePool", {2, 7, 5}, 3, {{"layer", AveragePool{3}, 0}}},
    {"Dense", {2, 3, 5}, 131, {{"hidden", Dense{9}, 0, true}, {"layer", Dense{4}, 1}}},
    {"DenseForOneImage", {1, 1, 37}, 1, {{"layer", Dense{11}, 0}}},
    {"Residual", {8, 7, 16}, 5, residual_block},
    {"ResidualPartlyFrozen", {8, 7, 16}, 5, residual_block, 4},
    {"Bottlenecks", {5, 4, 3}, 5, two_bottlenecks},
    {"LargeBottlenecks", {75, 73, 3}, 2, two_bottlenecks},
    {"ProjectedResidual",
     {6, 6, 8},
     4,
     {{"project", Convolution{12, 1, 2}, 0},
      {"project_bn", BatchNorm{}, 1},
      {"conv", Convolution{12, 3, 2}, 0},
      {"bn", BatchNorm{2}, 3, true}}},
};

class Layers : public testing::TestWithParam<Case> {
 protected:
  Layers() {
    network.layers.insert(network.layers.end(), GetParam().layers.begin(), GetParam().layers.end());
    weights = initial_weights(network, 1);
    for (auto& [name, tensor] : weights) {
      if (tensor.dimensions.size() == 1) {
        for (float& value : tensor.values) value += std::abs(noise()) / 4;
      }
      // Trained networks have negative scales too, which reverse the order that pooling sees.
      if (name == "bn.weight") {
        for (std::size_t c = 0; c < tensor.values.size(); c += 3) tensor.values[c] *= -1;
      }
      plain_weights[name].assign(tensor.values.begin(), tensor.values.end());
    }
    input = Rows::NullaryExpr(GetParam().images, network.input.size(), [&] { return noise(); });
    // With fewer distinct values, hardly any ReLU's input is so near zero that rounding decides it.
    constexpr int period = 1009;
    for (Eigen::Index i = period; i < input.size(); ++i) input(i) = input(i - period);
    std::copy_n(input.data(), input.size(), plain_input.values.begin());
    for (int n = 0; n < input.rows(); ++n) batch.push_back(input.row(n).data());
  }

  float noise() { return std::normal_distribution<float>()(random); }

  /// Runs `check` with a new engine for each target, on one, two and three threads in turn.
  template <typename Check>
  void for_each_target(const Check& check) {
    for (int turn = 0; const auto target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      const ThreadLimit limit(1 + ++turn % 3);
      Engine engine(network, weights, Learning{.first_layer = GetParam().first_learning});
      check(engine);
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  Eigen::ArrayXd plain_outputs(const Network& part, int first_learning) const {
    const PlainMaps maps = run_plainly(part, plain_weights, plain_input, first_learning);
    return Eigen::ArrayXd::Map(maps.values.data(), maps.values.size());
  }

  static Eigen::ArrayXd flat(const Rows& rows) {
    return Eigen::ArrayXf::Map(rows.data(), rows.size()).cast<double>();
  }

  Random random = random_stream(0, GetParam().name);
  Network network{
      .input = GetParam().input,
      .layers = {{"first", Convolution{GetParam().input.channels, 1}, Network::source}}};
  Weights weights;
  PlainWeights plain_weights;
  Rows input;
  PlainMaps plain_input{GetParam().images, GetParam().input};
  FeatureBatch batch;
};

TEST_P(Layers, OutputsMatchPlainLoops) {
  const Eigen::ArrayXd inferred = plain_outputs(network, network.last() + 1);
  const Eigen::ArrayXd trained = plain_outputs(network, GetParam().first_learning);
  Network body = network;
  body.layers.resize(network.layers.back().input + 1);
  const Eigen::ArrayXd features = plain_outputs(body, network.last() + 1);
  const auto error = [](const Rows& rows, const Eigen::ArrayXd& expected) {
    return (flat(rows) - expected).abs().maxCoeff<Eigen::PropagateNaN>() /
           expected.abs().maxCoeff();
  };
  for_each_target([&](Engine& engine) {
    const Inference inference = engine.infer(batch);
    EXPECT_LT(error(inference.outputs, inferred), tolerance);
    EXPECT_LT(error(inference.features, features), tolerance);
    EXPECT_LT(error(engine.forward(batch), trained), tolerance);
    EXPECT_LT(error(Engine(network, weights).infer(batch).outputs, inferred), tolerance);
  });
}

TEST_P(Layers, GradientsMatchFiniteDifferences) {
  const Rows output_gradient = Rows::NullaryExpr(
      GetParam().images, Shapes(network)[network.last()].size(), [&] { return noise(); });
  const auto loss = [&] {
    return (plain_outputs(network, GetParam().first_learning) * flat(output_gradient)).sum();
  };

  // The slope along a random direction checks all of a tensor's entries at once.
  constexpr double step = 1e-8;
  const double start = loss();
  PlainWeights directions;
  std::map<std::string, double> slopes;
  for (auto& [name, values] : plain_weights) {
    if (name.contains("running")) continue;
    const std::vector<double> original = values;
    for (double& value : values) value += step * directions[name].emplace_back(noise());
    slopes[name] = (loss() - start) / step;
    values = original;
  }

  for_each_target([&](Engine& engine) {
    engine.forward(batch);
    engine.backward(output_gradient);
    const Weights gradients = engine.gradients();
    EXPECT_EQ(gradients.size() == slopes.size(), GetParam().first_learning == 0);
    for (const auto& [name, gradient] : gradients) {
      const auto size = static_cast<Eigen::Index>(gradient.values.size());
      const Eigen::VectorXd found =
          Eigen::VectorXf::Map(gradient.values.data(), size).cast<double>();
      EXPECT_NEAR(found.dot(Eigen::VectorXd::Map(directions[name].data(), size)), slopes[name],
                  tolerance * found.norm())
          << name;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Engine, Layers, testing::ValuesIn(cases),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cosen
