#include "data/listing.h"

#include <algorithm>
#include <iterator>

#include "core/fail.h"
#include "data/array_files.h"
#include "data/folders.h"
#include "data/groups.h"
#include "data/label_list.h"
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

}  // namespace

Listing list_data(const fs::path& path, const DataOptions& options, const Monitor& monitor) {
  Listing listing = list_path(path, options, monitor);
  const auto replace = [&](Part part, const fs::path& given) {
    if (given.empty()) return;
    const std::size_t replaced =
        std::erase_if(listing.samples, [&](const Sample& sample) { return sample.part == part; });
    if (replaced > 0) {
      monitor.note(fmt::format("{} takes the place of {} in {}.", given.string(),
                               counted(replaced, "held-out image"), path.string()));
    }
    append(listing, take_as(part, list_path(given, options, monitor)));
  };
  replace(Part::validation, options.val);
  replace(Part::test, options.test);

  if (options.group_by.empty() && is_folder(path)) {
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

std::vector<ImageSource> list_images(std::span<const fs::path> paths) {
  std::vector<ImageSource> images;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (is_folder(path)) {
      for (const std::string& image : walk(path).images)
        images.push_back(file_source(path / image));
    } else if (is_array_file(path) && fs::is_regular_file(path, ignored)) {
      std::ranges::move(list_array_images(path), std::back_inserter(images));
    } else {
      images.push_back(file_source(path));
    }
  }
  if (images.empty()) {
    const std::vector<std::string> names(paths.begin(), paths.end());
    fail("There are no images in {}. Image files end in .jpg, .png, .tif or the like.",
         name_some(names));
  }
  return images;
}

}  // namespace cosen
