// Identical images are found by hashing. For pictures that were saved again, each image gets a
// coarse signature, random trees find its nearest neighbours, and those that are far nearer than
// the rest are compared pixel by pixel.
//
// Perceptual hashes were turned down: they give one value to a whole batch of look-alike parts,
// which is wrong, and quadratic to sort out.

#include "data/duplicates.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "core/parallel.h"
#include "core/random.h"
#include "data/disjoint_sets.h"
#include "data/recompression.h"
#include "data/resize.h"

namespace cosen {
namespace {

/// An image's mean brightness in each cell of a grid. JPEG keeps such means to about one level.
constexpr int grid = 8;
using Signature = Eigen::Matrix<float, grid * grid, 1>;
constexpr float largest_signature_error = 3;

/// A split rarely parts a copy from its original, and all the trees almost never.
constexpr int tree_count = 4;
constexpr std::size_t leaf_size = 32;

/// The last of this many neighbours shows how near images come without being copies.
constexpr std::size_t neighbour_count = 8;
/// A copy is at most this share as far away as that.
constexpr float crowd_ratio = 0.6f;

/// The nearest images that were offered, nearest first, by their squared distance.
class Neighbours {
 public:
  struct Neighbour {
    float distance = std::numeric_limits<float>::infinity();
    std::uint32_t index = 0;
  };

  void offer(float distance, std::size_t index) {
    if (distance >= farthest()) return;
    auto* place = std::ranges::lower_bound(nearest_, distance, {}, &Neighbour::distance);
    for (const auto* tie = place; tie->distance == distance; ++tie) {
      if (tie->index == index) return;
    }
    std::shift_right(place, nearest_.end(), 1);
    *place = {distance, static_cast<std::uint32_t>(index)};
  }

  float farthest() const { return nearest_.back().distance; }
  std::span<const Neighbour> all() const { return nearest_; }

 private:
  std::array<Neighbour, neighbour_count> nearest_;
};

/// Where a cell of the grid starts and ends. In a tiny image, cells share pixels.
std::pair<int, int> cell(int index, int side) {
  const int first = index * side / grid;
  return {first, std::max((index + 1) * side / grid, first + 1)};
}

Signature signature_of(const std::uint8_t* image, Shape shape) {
  Signature signature;
  const std::size_t row_size = shape.size() / shape.height;
  for (int row = 0; row < grid; ++row) {
    const auto [top, bottom] = cell(row, shape.height);
    std::vector<float> sums(row_size);
    for (int y = top; y < bottom; ++y) {
#pragma omp simd
      for (std::size_t i = 0; i < row_size; ++i) sums[i] += image[y * row_size + i];
    }
    const std::vector<float> strip = brightness(sums.data(), {1, shape.width, shape.channels});
    for (int column = 0; column < grid; ++column) {
      const auto [left, right] = cell(column, shape.width);
      signature[row * grid + column] = std::reduce(strip.begin() + left, strip.begin() + right) /
                                       static_cast<float>((bottom - top) * (right - left));
    }
  }
  return signature;
}

/// Halves the images again and again, each time along the line through two of them. The splits so
/// follow whatever differences there are, however small. Returns the leaves.
std::vector<Indices> random_tree(std::span<const Signature> signatures, Random random) {
  using Point = std::pair<float, std::size_t>;
  std::vector<Point> points(signatures.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i].second = i;
  std::vector<Indices> leaves;
  for (std::vector<std::span<Point>> open{points}; !open.empty();) {
    const std::span<Point> node = open.back();
    open.pop_back();
    if (node.size() <= leaf_size) {
      Indices& leaf = leaves.emplace_back();
      for (const Point& point : node) leaf.push_back(point.second);
      continue;
    }
    const Signature& from = signatures[node[random() % node.size()].second];
    const Signature direction = signatures[node[random() % node.size()].second] - from;
    for (auto& [position, index] : node) position = direction.dot(signatures[index]);
    const std::size_t half = node.size() / 2;
    std::ranges::nth_element(node, node.begin() + half);
    open.insert(open.end(), {node.first(half), node.subspan(half)});
  }
  return leaves;
}

std::vector<Neighbours> nearest_neighbours(std::span<const Signature> signatures) {
  std::array<std::vector<Indices>, tree_count> trees;
  parallel_for(tree_count, [&](std::size_t tree) {
    trees[tree] = random_tree(signatures, random_stream(0, "copies", tree));
  });
  std::vector<Neighbours> neighbours(signatures.size());
  for (const std::vector<Indices>& leaves : trees) {
    parallel_for(leaves.size(), [&](std::size_t index) {
      const Indices& leaf = leaves[index];
      for (std::size_t i = 0; i < leaf.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          const float distance = (signatures[leaf[i]] - signatures[leaf[j]]).squaredNorm();
          neighbours[leaf[i]].offer(distance, leaf[j]);
          neighbours[leaf[j]].offer(distance, leaf[i]);
        }
      }
    });
  }
  return neighbours;
}

/// Joins identical images, and returns one of each readable picture.
Indices join_identical(const Images& images, DisjointSets& sets) {
  std::unordered_map<std::string_view, std::size_t> first_with(images.size());
  Indices distinct;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!images.problem(i).empty()) continue;
    const std::string_view pixels(reinterpret_cast<const char*>(images[i]), images.shape().size());
    const auto [first, is_new] = first_with.emplace(pixels, i);
    if (is_new) distinct.push_back(i);
    sets.join(first->second, i);
  }
  return distinct;
}

/// For each image, the earlier ones that are the same picture but for compression.
std::vector<Indices> find_recompressed(const Images& images) {
  std::vector<Signature> signatures(images.size());
  parallel_for(images.size(),
               [&](std::size_t i) { signatures[i] = signature_of(images[i], images.shape()); });
  const std::vector<Neighbours> neighbours = nearest_neighbours(signatures);

  constexpr float largest_distance =
      grid * grid * largest_signature_error * largest_signature_error;
  std::vector<Indices> copies(images.size());
  parallel_for(images.size(), [&](std::size_t i) {
    for (const auto [distance, other] : neighbours[i].all()) {
      if (distance > largest_distance) break;
      const float crowd = std::min(neighbours[i].farthest(), neighbours[other].farthest());
      if (other < i && distance < crowd_ratio * crowd_ratio * crowd &&
          differ_only_by_compression(images[i], images[other], images.shape())) {
        copies[i].push_back(other);
      }
    }
  });
  return copies;
}

}  // namespace

std::vector<Indices> find_copies(const Images& images) {
  DisjointSets sets(images.size());
  const Indices distinct = join_identical(images, sets);
  const std::vector<Indices> recompressed = find_recompressed(images.select(distinct));
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    for (const std::size_t other : recompressed[i]) sets.join(distinct[i], distinct[other]);
  }
  std::vector<Indices> copies(images.size());
  for (std::size_t i = 0; i < images.size(); ++i) copies[sets.first_of(i)].push_back(i);
  std::erase_if(copies, [](const Indices& members) { return members.size() < 2; });
  return copies;
}

}  // namespace cosen
