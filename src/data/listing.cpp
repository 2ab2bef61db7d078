#include "data/listing.h"

#include <algorithm>
#include <iterator>

#include "core/fail.h"
#include "data/array_files.h"
#include "data/folders.h"
#include "data/groups.h"
#include "data/label_list.h"
#include "data/memory.h"
#include "data/naming.h"
#include "data/walk.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Listing list_path(const fs::path& path, const DataOptions& options, const Monitor& monitor) {
  if (is_folder(path)) return list_folder(path, monitor);
  std::error_code problem;
  if (!fs::is_regular_file(path, problem)) {
    fail("{}: {}", path.string(), problem ? problem.message() : "is neither a file nor a folder");
  }
  if (is_array_file(path)) return list_array_file(path);
  const std::string extension = lower_case(path.extension().native());
  if (extension != ".csv" && extension != ".tsv" && extension != ".txt") {
    fail(
        "{}: is not a kind of data that cosen reads. Give a folder of class folders, a .csv or "
        ".tsv "
        "list, or an IDX, .npy or .npz file. Unpack an archive, and save a workbook as CSV.",
        path.string());
  }
  return read_label_list(path, options, monitor);
}

Listing list_samples(const Samples& samples, const std::string& name, int vector_length) {
  std::vector<ImageSource> sources = list_inputs(samples.inputs, vector_length, name);
  if (sources.empty()) fail("{}: there are none.", name);
  const auto require_one_each = [&](const std::vector<std::string>& values, std::string_view noun) {
    if (values.size() == sources.size()) return;
    fail("{}: {} came with {}. Give one for each.", name,
         counted(sources.size(), vector_length > 0 ? "vector" : "image"),
         counted(values.size(), noun));
  };
  require_one_each(samples.labels, "label");
  if (!samples.groups.empty()) require_one_each(samples.groups, "group");

  Listing listing;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (samples.labels[i].empty()) fail("{}: label {} is empty. Give every one a class.", name, i);
    listing.samples.push_back({.source = std::move(sources[i]),
                               .label = as_text(samples.labels[i]),
                               .group = samples.groups.empty() ? "" : samples.groups[i]});
  }
  return listing;
}

void refuse_files_for_vectors(const fs::path& path, int vector_length) {
  if (vector_length == 0) return;
  fail(
      "{}: a file cannot stand for feature vectors. Give an array of shape (count, {}), from "
      "Python or C++.",
      path.string(), vector_length);
}

void add_images_at(const fs::path& path, std::vector<ImageSource>& images) {
  std::error_code ignored;
  if (is_folder(path)) {
    for (const std::string& image : walk(path).images) images.push_back(file_source(path / image));
  } else if (is_array_file(path) && fs::is_regular_file(path, ignored)) {
    std::ranges::move(list_array_images(path), std::back_inserter(images));
  } else {
    images.push_back(file_source(path));
  }
}

}  // namespace

Listing list_data(const Data& data, const DataOptions& options, const Monitor& monitor) {
  const int vector_length = vector_length_of(data);
  const auto list = [&](const fs::path& path, const Samples& samples, const std::string& name) {
    if (path.empty()) return list_samples(samples, name, vector_length);
    refuse_files_for_vectors(path, vector_length);
    return list_path(path, options, monitor);
  };
  Listing listing = list(data.path, data.train, data.name());
  const auto replace = [&](Part part, fs::path given, const Samples& samples, const char* name) {
    if (!samples.inputs.empty()) {
      given.clear();
    } else if (given.empty()) {
      return;
    }
    const std::size_t replaced =
        std::erase_if(listing.samples, [&](const Sample& sample) { return sample.part == part; });
    if (replaced > 0) {
      monitor.note(fmt::format("{} takes the place of {} in {}.",
                               given.empty() ? name : given.string(),
                               counted(replaced, "held-out image"), data.path.string()));
    }
    append(listing, take_as(part, list(given, samples, name)));
  };
  replace(Part::validation, options.val, data.val, "val");
  replace(Part::test, options.test, data.test, "test");

  if (options.group_by.empty() && is_folder(data.path)) {
    group_by_likely_subfolders(listing.samples, monitor);
  }
  group_by(options.group_by, listing.samples, monitor);
  return listing;
}

Listing take_as(Part part, Listing listing) {
  if (std::ranges::count(listing.samples, part, &Sample::part) > 0) {
    std::erase_if(listing.samples, [&](const Sample& sample) { return sample.part != part; });
  }
  for (Sample& sample : listing.samples) sample.part = part;
  return listing;
}

std::vector<ImageSource> list_inputs(std::span<const Input> inputs, int vector_length,
                                     const std::string& name) {
  std::vector<ImageSource> sources;
  std::vector<std::string> searched;
  for (const Input& input : inputs) {
    if (const auto* path = std::get_if<fs::path>(&input)) {
      refuse_files_for_vectors(*path, vector_length);
      add_images_at(*path, sources);
      if (sources.empty()) searched.push_back(*path);
      continue;
    }
    const auto& array = std::get<ArrayView>(input);
    const auto next_name = [&] { return fmt::format("{}#{}", name, sources.size()); };
    const std::string whole = inputs.size() == 1 ? name : next_name();
    for (ImageSource& source :
         vector_length > 0 ? vectors_in(array, whole, vector_length) : images_in(array, whole)) {
      sources.push_back({next_name(), std::move(source.content)});
    }
  }
  if (sources.empty() && !searched.empty()) {
    fail("There are no images in {}. Image files end in .jpg, .png, .tif or the like.",
         name_some(searched));
  }
  return sources;
}

}  // namespace cosen
