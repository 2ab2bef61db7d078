#include "data/dataset.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/fail.h"
#include "core/limits.h"
#include "data/disjoint_sets.h"
#include "data/duplicates.h"
#include "data/memory.h"
#include "data/naming.h"

namespace cosen {
namespace {

/// More would push everything else off the screen. `Dataset::unreadable` has them all.
constexpr std::size_t most_unreadable_named = 50;

void check_class_count(const Listing& listing) {
  std::unordered_set<std::string_view> names(listing.empty_classes.begin(),
                                             listing.empty_classes.end());
  for (const Sample& sample : listing.samples) names.insert(sample.label);
  if (names.size() <= limits::classes) return;
  fail(
      "The data has {} classes, and the limit is {}. Check that labels such as \"{}\" name classes "
      "and not single images.",
      grouped(names.size()), grouped(limits::classes), listing.samples.at(0).label);
}

/// Fills the images, their names and their parts, and returns the samples that could be read.
std::vector<const Sample*> read_images(const Listing& listing, const Monitor& monitor,
                                       Dataset& data) {
  std::vector<ImageSource> sources;
  sources.reserve(listing.samples.size());
  for (const Sample& sample : listing.samples) sources.push_back(sample.source);
  const bool pictures = data.preprocessing.vector_length == 0;
  const Images images = pictures ? load_images(sources, data.preprocessing, monitor) : Images();

  Indices readable;
  std::vector<const Sample*> samples;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::string& name = sources[i].name;
    std::string_view reason = pictures ? images.problem(i) : std::string_view();
    if (reason.empty()) {
      readable.push_back(i);
      samples.push_back(&listing.samples[i]);
      data.names.push_back(name);
      data.parts.push_back(listing.samples[i].part);
      continue;
    }
    if (reason.starts_with(name + ": ")) reason.remove_prefix(name.size() + 2);
    data.unreadable.push_back({name, as_text(reason)});
    if (data.unreadable.size() <= most_unreadable_named) {
      monitor.warn(fmt::format("Left out {}: {}", name, data.unreadable.back().reason));
    }
  }
  if (samples.empty()) fail("None of the {} can be read.", counted(sources.size(), "image"));
  if (pictures) {
    data.images = images.select(readable);
  } else {
    data.vectors = read_vectors(sources);
  }
  return samples;
}

/// Numbers each image after the first that it is tied to, by any chain of groups and copies.
std::vector<int> join_groups(std::span<const Sample* const> samples,
                             std::span<const Indices> copies) {
  DisjointSets tied(samples.size());
  std::unordered_map<std::string_view, std::size_t> first_of_group;
  for (std::size_t image = 0; image < samples.size(); ++image) {
    const std::string& group = samples[image]->group;
    if (!group.empty()) tied.join(image, first_of_group.try_emplace(group, image).first->second);
  }
  for (const Indices& set : copies) {
    for (const std::size_t image : set) tied.join(image, set[0]);
  }
  std::vector<int> groups(samples.size());
  for (std::size_t image = 0; image < groups.size(); ++image) {
    groups[image] = static_cast<int>(tied.first_of(image));
  }
  return groups;
}

void stop_leaks(Dataset& data) {
  const std::vector<Part> given = data.parts;
  const auto part_of = [&](std::size_t image) { return given[image]; };
  // The most closely guarded member of each group, and copy of each image.
  Indices of_group(given.size());
  std::ranges::iota(of_group, 0);
  Indices of_copies = of_group;
  for (std::size_t image = 0; image < given.size(); ++image) {
    std::size_t& guarded = of_group[data.groups[image]];
    if (given[image] > given[guarded]) guarded = image;
  }
  for (const Indices& set : data.copies) {
    const std::size_t guarded = std::ranges::max(set, {}, part_of);
    for (const std::size_t image : set) of_copies[image] = guarded;
  }

  for (std::size_t image = 0; image < given.size(); ++image) {
    const bool copy = given[of_copies[image]] > given[image];
    const std::size_t held_out = copy ? of_copies[image] : of_group[data.groups[image]];
    if (given[held_out] == given[image]) continue;
    data.parts[image] = Part::leaked;
    data.leaks.push_back({data.names[image], data.names[held_out], copy});
  }
}

/// Gives each class a number, in the order in which they are added.
class ClassNumbers {
 public:
  ClassId add(const std::string& name) {
    const auto [entry, is_new] = ids_.try_emplace(name, static_cast<ClassId>(names_.size()));
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  void add_in_class_order(const std::unordered_set<std::string>& names) {
    std::vector<std::string> sorted(names.begin(), names.end());
    std::ranges::sort(sorted, class_order);
    for (const std::string& name : sorted) add(name);
  }

  const std::vector<std::string>& names() const { return names_; }

 private:
  std::unordered_map<std::string, ClassId> ids_;
  std::vector<std::string> names_;
};

void number_classes(const Listing& listing, std::span<const Sample* const> samples,
                    std::span<const std::string> model_classes, Dataset& data) {
  ClassNumbers classes;
  for (const std::string& name : model_classes) classes.add(name);
  if (model_classes.empty()) {
    std::unordered_set<std::string> trained;
    for (const std::size_t image : data.in(Part::train)) trained.insert(samples[image]->label);
    classes.add_in_class_order(trained);
  }
  data.trained_classes = classes.names().size();

  std::unordered_set<std::string> all(listing.empty_classes.begin(), listing.empty_classes.end());
  for (const Sample& sample : listing.samples) all.insert(sample.label);
  classes.add_in_class_order(all);
  for (const Sample* sample : samples) data.labels.push_back(classes.add(sample->label));
  data.class_names = classes.names();
}

}  // namespace

Indices Dataset::in(Part part) const {
  Indices found;
  for (std::size_t image = 0; image < parts.size(); ++image) {
    if (parts[image] == part) found.push_back(image);
  }
  return found;
}

Survey survey_listing(const Listing& listing, const std::optional<Region>& crop) {
  check_class_count(listing);
  const bool has_training = std::ranges::count(listing.samples, Part::train, &Sample::part) > 0;
  ClassNumbers classes;
  std::vector<ImageSource> sources;
  std::vector<ClassId> labels;
  for (const Sample& sample : listing.samples) {
    if (has_training && sample.part != Part::train) continue;
    sources.push_back(sample.source);
    labels.push_back(classes.add(sample.label));
  }
  return survey_images(sources, labels, crop);
}

Dataset load_dataset(const Listing& listing, const Preprocessing& preprocessing,
                     const Monitor& monitor, std::span<const std::string> model_classes) {
  check_class_count(listing);
  Dataset data{.preprocessing = preprocessing};
  const std::vector<const Sample*> samples = read_images(listing, monitor, data);
  data.copies =
      preprocessing.vector_length > 0 ? find_equal_rows(data.vectors) : find_copies(data.images);
  data.groups = join_groups(samples, data.copies);
  stop_leaks(data);
  number_classes(listing, samples, model_classes, data);
  return data;
}

void require_trainable(const Dataset& data) {
  if (data.trained_classes >= 2) return;
  const std::string found =
      data.trained_classes == 0
          ? "No class has training images"
          : fmt::format("Only one class, \"{}\", has training images", data.class_names[0]);
  if (!data.leaks.empty()) {
    fail(R"({}, after leaving out {} that would give away held-out ones, as "{}" would "{}". Hold )"
         "out other pictures and groups than those to train on.",
         found, counted(data.leaks.size(), "image"), data.leaks[0].name, data.leaks[0].held_out);
  }
  fail(
      "{}, and training takes two classes. Give the folder that holds one folder for each class, "
      "or a CSV list of images and labels.",
      found);
}

void require_known_test_class(const Dataset& data) {
  const std::vector<ClassId> labels = select(data.labels, data.in(Part::test));
  if (labels.empty() || std::ranges::min(labels) < static_cast<ClassId>(data.trained_classes))
    return;
  std::vector<std::string> tested;
  for (const ClassId label : std::set(labels.begin(), labels.end())) {
    tested.push_back(data.class_names[label]);
  }
  fail(
      "The test images' classes ({}) are none of the trained ones ({}), so nothing can be "
      "measured. Classes are matched by name: name them alike.",
      name_some(tested), name_some(std::span(data.class_names).first(data.trained_classes)));
}

}  // namespace cosen
