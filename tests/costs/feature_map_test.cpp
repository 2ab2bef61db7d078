#include "costs/feature_map.h"

#include <gtest/gtest.h>

#include "core/random.h"

namespace cosen {
namespace {

constexpr int clusters = 4;

/// Row i lies in cluster i % 4. The first two of the 20 features say nothing about that.
Rows clustered(int rows) {
  Random random = random_stream(0, "test");
  std::normal_distribution<float> noise;
  Rows features = Rows::NullaryExpr(rows, 20, [&] { return noise(random); });
  for (int i = 0; i < rows; ++i) features(i, 2 + i % clusters) += 12;
  return features;
}

TEST(FeatureMap, EachPointsNearestNeighbourIsOfItsOwnCluster) {
  const Rows points = feature_map(clustered(120));
  ASSERT_EQ(points.rows(), 120);
  ASSERT_EQ(points.cols(), 2);
  for (int i = 0; i < points.rows(); ++i) {
    Eigen::VectorXf distances = (points.rowwise() - points.row(i)).rowwise().squaredNorm();
    distances[i] = HUGE_VALF;
    int nearest = 0;
    distances.minCoeff(&nearest);
    EXPECT_EQ(nearest % clusters, i % clusters) << i;
  }
}

TEST(FeatureMap, IsTheSameEveryTime) {
  EXPECT_EQ(feature_map(clustered(30)), feature_map(clustered(30)));
}

TEST(FeatureMap, FewOrIdenticalRowsGetFinitePlaces) {
  for (const Rows& features :
       {clustered(0), clustered(1), clustered(2), clustered(3), Rows(Rows::Ones(40, 5))}) {
    const Rows points = feature_map(features);
    EXPECT_EQ(points.rows(), features.rows());
    EXPECT_TRUE(points.allFinite()) << features.rows();
  }
}

}  // namespace
}  // namespace cosen
