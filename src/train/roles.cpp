#include "train/roles.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <set>

#include "costs/floors.h"
#include "costs/smooth_goal.h"
#include "data/split.h"

namespace cosen {
namespace {

constexpr int fold_count = 5;

/// The slice that measures a model when no test set is given. 1,000 images pin a recall down to
/// three points.
constexpr double slice_share = 0.15;
constexpr int most_in_slice = 1000;

/// Evidence for the costs. Every image of a scarce class that is held out costs accuracy, so only
/// large classes give a second share. Goals that fit an offset to each class need more from all.
constexpr double evidence_share = 0.05;
constexpr int large_class = 200;
constexpr double evidence_share_for_offsets = 0.2;
constexpr int most_evidence = 200;

/// The part of a floored class that sets its threshold: more if the floor needs it, up to half.
constexpr double floor_share = 0.3;
constexpr double largest_floor_share = 0.5;

template <typename Test>
Indices those_of(const Indices& images, const Test& test) {
  Indices chosen;
  std::ranges::copy_if(images, std::back_inserter(chosen), test);
  return chosen;
}

/// Those of `images` that share a group with one of `seeds`.
Indices group_mates(const Dataset& data, const Indices& images, const Indices& seeds) {
  const std::vector<int> listed = select(data.groups, seeds);
  const std::set<int> groups(listed.begin(), listed.end());
  return those_of(images, [&](std::size_t image) { return groups.contains(data.groups[image]); });
}

/// A class that is a single group cannot be left out and learned at once, so it is in no fold.
std::vector<Indices> cross_validation_folds(const Dataset& data, const Indices& images,
                                            Random random) {
  std::map<ClassId, std::set<int>> groups;
  for (const std::size_t image : images) groups[data.labels[image]].insert(data.groups[image]);
  const Indices alone =
      those_of(images, [&](std::size_t image) { return groups[data.labels[image]].size() == 1; });
  const Indices rest = without(images, group_mates(data, images, alone));
  if (rest.empty()) return {};
  return folds(data.labels, data.groups, rest, fold_count, random);
}

/// The part of `images` to hold out so that, with `held_out`, each floor has enough.
Indices hold_out_for_floors(const Dataset& data, const Indices& images, const Indices& held_out,
                            const Goal& goal, Random& random) {
  std::map<ClassId, std::size_t> first_of_class;
  for (const std::size_t image : images) first_of_class.emplace(data.labels[image], image);
  Indices anchors;
  for (const auto& [label, image] : first_of_class) anchors.push_back(image);
  // Whole groups leave, so one group of each class has to stay.
  const Indices free = without(images, group_mates(data, images, anchors));

  Indices held;
  for (const Floor& floor : goal.floors) {
    const auto of_class = [&](std::size_t image) { return data.labels[image] == floor.label; };
    const auto needed = static_cast<std::size_t>(images_needed(floor.recall, goal.confidence));
    const Indices own = those_of(free, of_class);
    if (own.empty() || those_of(held_out, of_class).size() >= needed) continue;
    const double share = std::clamp(static_cast<double>(needed) / static_cast<double>(own.size()),
                                    floor_share, largest_floor_share);
    const auto most =
        static_cast<int>(std::min(std::max<std::size_t>(10 * needed, most_evidence), own.size()));
    held = merged(held, hold_out(data.labels, data.groups, own, share, most, random).held);
  }
  return group_mates(data, images, held);
}

Indices hold_out_evidence(const Dataset& data, const Indices& images, const Goal& goal,
                          Random& random) {
  const auto spare = [&](const Indices& from, double share, int most) {
    return hold_out(data.labels, data.groups, from, share, most, random).held;
  };
  if (needs_fitting(goal.objective))
    return spare(images, evidence_share_for_offsets, most_evidence);
  const Indices first = spare(images, evidence_share, most_evidence / 2);
  const Indices rest = without(images, first);
  const Indices scarce = those_of(
      rest, [&](std::size_t image) { return goal.counts[data.labels[image]] < large_class; });
  return merged(first, spare(without(rest, group_mates(data, rest, scarce)), evidence_share,
                             most_evidence / 2));
}

}  // namespace

Indices merged(const Indices& a, const Indices& b) {
  Indices both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Measurement plan_measurement(const Task& task, std::uint64_t seed) {
  const Dataset& data = task.data;
  const auto known = [&](std::size_t image) {
    return data.labels[image] < std::ssize(task.classes);
  };
  const Indices training = data.in(Part::train);
  const Indices pool = merged(training, those_of(data.in(Part::validation), known));
  if (const Indices test = data.in(Part::test); !test.empty()) {
    return {Source::test_set, pool, {test}};
  }

  Random random = random_stream(seed, "measurement");
  if (task.plan.start == Start::head) {
    std::vector<Indices> outer = cross_validation_folds(data, pool, random);
    return {outer.empty() ? Source::none : Source::cross_validation, pool, std::move(outer)};
  }
  const Indices slice =
      hold_out(data.labels, data.groups, training, slice_share, most_in_slice, random).held;
  if (slice.empty()) return {Source::none, pool, {}};
  return {Source::untouched_slice, without(pool, slice), {slice}};
}

Roles assign_roles(const Task& task, const Indices& pool, const Goal& goal, bool needs_evidence,
                   std::uint64_t seed) {
  const Dataset& data = task.data;
  const bool frozen = task.plan.start == Start::head;
  Random random = random_stream(seed, "evidence");

  // Cross-validation makes better use of a given validation set than holding it out would.
  const Indices given = those_of(
      pool, [&](std::size_t image) { return !frozen && data.parts[image] == Part::validation; });
  Roles roles{.training = without(pool, given), .held_out = given};
  const auto hold = [&](const Indices& images) {
    roles.training = without(roles.training, images);
    roles.held_out = merged(roles.held_out, images);
  };
  hold(hold_out_for_floors(data, roles.training, given, goal, random));

  if (needs_evidence && frozen) {
    // A floor's threshold must come from the final head, on images that it never learned.
    const Indices floored = those_of(roles.training, [&](std::size_t image) {
      return std::ranges::count(goal.floors, data.labels[image], &Floor::label) > 0;
    });
    roles.folds = cross_validation_folds(
        data, without(roles.training, group_mates(data, roles.training, floored)), random);
  } else if (needs_evidence && given.empty()) {
    hold(hold_out_evidence(data, roles.training, goal, random));
  }
  return roles;
}

}  // namespace cosen
