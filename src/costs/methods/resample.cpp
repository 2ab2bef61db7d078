#include "costs/methods/resample.h"

#include <algorithm>

#include "costs/methods/table.h"

namespace cosen {
namespace {

/// `undersample`: every class is cut to the size of the rarest, to the same samples in each epoch.
class Undersample : public Oversample {
 public:
  using Oversample::Oversample;

 protected:
  std::vector<Indices> pools(std::span<const ClassId> labels) const override {
    std::vector<Indices> groups = Oversample::pools(labels);
    std::size_t rarest = labels.size();
    for (const Indices& group : groups) rarest = std::min(rarest, group.size());
    for (Indices& group : groups) group = spread(group, rarest);
    return groups;
  }
};

}  // namespace

Indices Oversample::draw_epoch(std::span<const ClassId> labels, Random& random) const {
  std::vector<Indices> groups = pools(labels);
  for (Indices& group : groups) std::ranges::shuffle(group, random);
  Indices order(labels.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Indices& group = groups[i % groups.size()];
    order[i] = group[i / groups.size() % group.size()];
  }
  std::ranges::shuffle(order, random);
  return order;
}

std::vector<Indices> Oversample::pools(std::span<const ClassId> labels) const {
  std::vector<Indices> groups = group_by_class(labels, classes());
  std::erase(groups, Indices());
  return groups;
}

std::unique_ptr<Method> make_oversample(const MethodSetup& setup) {
  return std::make_unique<Oversample>(setup);
}

std::unique_ptr<Method> make_undersample(const MethodSetup& setup) {
  return std::make_unique<Undersample>(setup);
}

}  // namespace cosen
