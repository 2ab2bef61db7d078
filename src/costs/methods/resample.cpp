#include "costs/methods/resample.h"

#include <algorithm>
#include <cmath>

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

Indices draw_flattened(std::vector<Indices> groups, std::size_t size, double power,
                       Random& random) {
  std::erase(groups, Indices());
  double total = 0;
  for (const Indices& group : groups) total += std::pow(group.size(), power);
  Indices order;
  double due = 0;
  for (Indices& group : groups) {
    std::ranges::shuffle(group, random);
    due += std::pow(group.size(), power) / total * static_cast<double>(size);
    for (std::size_t i = 0; std::ssize(order) < std::llround(due); ++i) {
      order.push_back(group[i % group.size()]);
    }
  }
  std::ranges::shuffle(order, random);
  return order;
}

Indices Oversample::draw_epoch(std::span<const ClassId> labels, Random& random) const {
  return draw_flattened(pools(labels), labels.size(), 0, random);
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
