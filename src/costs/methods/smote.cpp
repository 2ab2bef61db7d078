/// `smote`: rare classes gain samples on the lines between the features of near neighbours.
#include <algorithm>

#include "costs/methods/resample.h"
#include "costs/methods/table.h"
#include "costs/separability.h"

namespace cosen {
namespace {

constexpr std::size_t neighbours = 5;

/// No class grows beyond this many times the mean class size, which bounds memory. Drawing epochs
/// as `oversample` does evens out the rest.
constexpr std::size_t largest_growth = 3;

/// Neighbours are sought among this many samples of a class, which bounds time.
constexpr std::size_t most_parents = 1000;

class Smote : public Oversample {
 public:
  using Oversample::Oversample;

  bool works_on_features() const override { return true; }

  void add_samples(Rows& features, std::vector<ClassId>& labels, Random& random) const override {
    const std::vector<Indices> groups = pools(labels);
    std::size_t target = 0;
    for (const Indices& group : groups) target = std::max(target, group.size());
    target =
        std::min(target, largest_growth * labels.size() / std::max<std::size_t>(groups.size(), 1));
    std::size_t total = 0;
    for (const Indices& group : groups) total += std::max(target, group.size());
    features.conservativeResize(total, Eigen::NoChange);

    std::uniform_real_distribution<float> along;
    for (const Indices& group : groups) {
      if (group.size() >= target) continue;
      const ClassId label = labels[group.front()];
      const Rows parents = features(spread(group, most_parents), Eigen::indexing::all);
      const std::vector<Indices> nearest = nearest_neighbours(parents, neighbours);
      for (std::size_t made = 0; made < target - group.size(); ++made) {
        const std::size_t from = made % nearest.size();
        const std::size_t to = nearest[from][random() % nearest[from].size()];
        features.row(labels.size()) =
            parents.row(from) + along(random) * (parents.row(to) - parents.row(from));
        labels.push_back(label);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Method> make_smote(const MethodSetup& setup) {
  return std::make_unique<Smote>(setup);
}

}  // namespace cosen
