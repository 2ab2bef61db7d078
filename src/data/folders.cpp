#include "data/folders.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "data/array_files.h"
#include "data/naming.h"
#include "data/walk.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

/// The first name in a relative path, or nothing if it is the only one.
std::string top_folder(std::string_view path) {
  const std::size_t slash = path.find('/');
  return std::string(slash == std::string_view::npos ? "" : path.substr(0, slash));
}

Listing list_classes(const fs::path& folder, const Monitor& monitor) {
  const FolderContent content = walk(folder);
  Listing listing;
  std::set<std::string> classes;
  std::vector<std::string> loose;
  for (const std::string& image : content.images) {
    const std::string name = top_folder(image);
    if (name.empty()) {
      loose.push_back(image);
      continue;
    }
    classes.insert(name);
    listing.samples.push_back({.source = file_source(folder / image),
                               .label = as_text(name),
                               .subfolder = top_folder(image.substr(name.size() + 1))});
  }
  if (listing.samples.empty()) return list_array_folder(folder);

  for (const std::string& name : content.folders) {
    // `cosen train .` leaves its own runs among the classes.
    if (top_folder(name).empty() && !classes.contains(name) && name != runs_folder) {
      listing.empty_classes.push_back(as_text(name));
    }
  }
  if (!loose.empty()) {
    monitor.warn(as_text(fmt::format("{}: left out {} in no class folder: {}.", folder.string(),
                                     counted(loose.size(), "image"), name_some(loose))));
  }
  const auto others = std::ranges::count_if(
      content.others, [](const std::string& file) { return !top_folder(file).empty(); });
  if (others > 0) {
    monitor.note(fmt::format("{}: passed over {} not named like an image.",
                             as_text(folder.native()), counted(others, "file")));
  }
  return listing;
}

/// A class may be called "train" or "valid", so one such name among others makes no split.
bool is_split(const fs::path& folder, const std::vector<std::string>& subfolders) {
  std::set<std::optional<Part>> parts;
  for (const std::string& name : subfolders) parts.insert(part_named(name));
  const bool has_others = parts.erase(std::nullopt) > 0;
  if (parts.contains(Part::train) && parts.size() > 1) return true;
  return !has_others && !parts.empty() && !look_in(folder / subfolders[0]).folders.empty();
}

Listing list_parts(const fs::path& folder, const std::vector<std::string>& subfolders,
                   const Monitor& monitor) {
  Listing listing;
  for (const std::string& name : subfolders) {
    const std::optional<Part> part = part_named(name);
    Listing found = part ? list_classes(folder / name, monitor) : Listing{};
    if (found.samples.empty()) {
      if (part == Part::train) return {};
      monitor.warn(fmt::format(
          "{}: is left out, since {}.", as_text((folder / name).native()),
          part ? "it has no images in class folders" : "only train, val and test are read here"));
    }
    for (Sample& sample : found.samples) sample.part = *part;
    append(listing, std::move(found));
  }
  return listing;
}

/// Points to a file in `folder` that the user may have meant.
std::string advice(const fs::path& folder, const FolderContent& content) {
  for (const std::string& name : content.others) {
    const std::string extension = lower_case(fs::path(name).extension().native());
    if (extension == ".csv" || extension == ".tsv" || is_array_file(name)) {
      return fmt::format("If {} holds the data, give that file.", (folder / name).string());
    }
  }
  return "Put each class's images in a folder named after it, or give a CSV list.";
}

}  // namespace

Listing list_folder(const fs::path& folder, const Monitor& monitor) {
  const FolderContent top = look_in(folder);
  Listing listing = is_split(folder, top.folders) ? list_parts(folder, top.folders, monitor)
                                                  : list_classes(folder, monitor);
  if (listing.samples.empty()) {
    fail("{}: has no images in class folders. {}", folder.string(), advice(folder, top));
  }
  return listing;
}

}  // namespace cosen
