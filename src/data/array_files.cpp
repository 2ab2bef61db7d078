#include "data/array_files.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>

#include "core/fail.h"
#include "core/names.h"
#include "data/idx.h"
#include "data/naming.h"
#include "data/npy.h"
#include "data/walk.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr auto image_words =
    std::to_array<std::string_view>({"x", "images", "image", "imgs", "data"});
constexpr auto label_words =
    std::to_array<std::string_view>({"y", "labels", "label", "targets", "target"});
constexpr auto format_words =
    std::to_array<std::string_view>({"npy", "gz", "idx", "idx1", "idx2", "idx3", "idx4", "ubyte"});

enum class Role { unknown, images, labels };

/// An array that has not been read, and what its name says.
struct Entry {
  std::string name;
  fs::path file;
  Role role = Role::unknown;
  Part part = Part::train;
  /// The words of the name that images and their labels share.
  std::string set;
};

bool is_npz(const fs::path& path) { return lower_case(path.extension().native()) == ".npz"; }
bool is_npy(const fs::path& path) { return lower_case(path.extension().native()) == ".npy"; }

Entry entry_for(const std::string& name, const fs::path& file) {
  Entry entry{name, file};
  // numpy.savez(file, images, labels) numbers its arrays.
  if (name == "arr_0" || name == "arr_1") {
    entry.role = name == "arr_0" ? Role::images : Role::labels;
    return entry;
  }
  std::string spaced = lower_case(name);
  for (const char punctuation : {'-', '_', '.'}) std::ranges::replace(spaced, punctuation, ' ');
  std::istringstream words(spaced);
  for (std::string word; words >> word;) {
    const auto is_among = [&](const auto& list) { return std::ranges::count(list, word) > 0; };
    if (is_among(label_words)) {
      entry.role = Role::labels;
    } else if (is_among(image_words)) {
      entry.role = std::max(entry.role, Role::images);
    } else if (!is_among(format_words)) {
      entry.part = part_named(word).value_or(entry.part);
      entry.set += word + ' ';
    }
  }
  return entry;
}

std::vector<Entry> entries_of_archive(const fs::path& path) {
  std::vector<Entry> entries;
  for (const std::string& key : npz_keys(path)) entries.push_back(entry_for(key, path));
  return entries;
}

std::vector<Entry> entries_of_folder(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const std::string& name : look_in(folder.empty() ? "." : folder).others) {
    if (is_array_file(name) && !is_npz(name)) entries.push_back(entry_for(name, folder / name));
  }
  return entries;
}

Array read(const Entry& entry) {
  if (is_npz(entry.file)) return read_npz(entry.file, entry.name);
  return is_npy(entry.file) ? read_npy(entry.file) : read_idx(entry.file);
}

const Entry* find_labels(const std::vector<Entry>& entries, std::string_view set) {
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.role == Role::labels && entry.set == set; });
  return found == entries.end() ? nullptr : &*found;
}

void add_samples(const Entry& image_entry, const Entry& label_entry, Part part, Listing& listing) {
  std::vector<ImageSource> images = images_in(read(image_entry));
  std::vector<std::string> labels = labels_in(read(label_entry));
  if (images.size() != labels.size()) {
    fail("{}: {} has {}, but {} has {}.", image_entry.file.string(), image_entry.name,
         counted(images.size(), "image"), label_entry.name, counted(labels.size(), "label"));
  }
  for (std::size_t i = 0; i < images.size(); ++i) {
    listing.samples.push_back(
        {.source = std::move(images[i]), .label = std::move(labels[i]), .part = part});
  }
}

/// Every array of images that has labels, as the part that its name gives.
Listing list_pairs(const std::vector<Entry>& entries, const fs::path& place) {
  std::map<Part, const Entry*> images;
  for (const Entry& entry : entries) {
    if (entry.role != Role::images || !find_labels(entries, entry.set)) continue;
    // A download often lies beside its unpacked twin, and either will do.
    const Entry* first = images.try_emplace(entry.part, &entry).first->second;
    if (first->set != entry.set) {
      fail("{}: holds two sets of images, {} and {}. Give each a file or folder of its own.",
           place.string(), first->name, entry.name);
    }
  }
  Listing listing;
  for (const auto& [part, entry] : images) {
    add_samples(*entry, *find_labels(entries, entry->set), part, listing);
  }
  return listing;
}

[[noreturn]] void fail_to_pair(const fs::path& archive, const std::vector<Entry>& entries) {
  fail(
      "{}: its arrays are {}. Name the images and labels x and y, or x_train, y_train, x_test "
      "and y_test.",
      archive.string(), name_some(names_of(entries)));
}

}  // namespace

bool is_array_file(const fs::path& path) {
  std::string name = lower_case(path.filename().native());
  if (name.ends_with(".gz")) name = fs::path(name).stem();
  return is_npy(path) || is_npz(path) || name.ends_with("ubyte") ||
         fs::path(name).extension().native().starts_with(".idx");
}

Listing list_array_file(const fs::path& path) {
  if (is_npz(path)) {
    const std::vector<Entry> entries = entries_of_archive(path);
    Listing listing = list_pairs(entries, path);
    if (listing.samples.empty()) fail_to_pair(path, entries);
    return listing;
  }
  const Entry images = entry_for(path.filename(), path);
  if (images.role == Role::labels) fail("{}: holds labels. Give the images' file.", path.string());
  const std::vector<Entry> beside = entries_of_folder(path.parent_path());
  const Entry* labels = find_labels(beside, images.set);
  // "digits.npy" may go with plain "labels.npy", but "x_more.npy" and "test.npy" do not.
  if (!labels && images.role == Role::unknown && images.part == Part::train)
    labels = find_labels(beside, "");
  if (!labels) {
    fail(R"({}: no labels lie beside it. Name their file alike, with "labels" for "images" or "y" )"
         R"(for "x".)",
         path.string());
  }
  Listing listing;
  add_samples(images, *labels, Part::train, listing);
  return listing;
}

Listing list_array_folder(const fs::path& folder) {
  return list_pairs(entries_of_folder(folder), folder);
}

std::vector<ImageSource> list_array_images(const fs::path& path) {
  if (!is_npz(path)) return images_in(read({.file = path}));
  const std::vector<Entry> entries = entries_of_archive(path);
  std::vector<ImageSource> images;
  for (const Entry& entry : entries) {
    if (entry.role != Role::images && entries.size() > 1) continue;
    std::ranges::move(images_in(read(entry)), std::back_inserter(images));
  }
  if (images.empty()) fail_to_pair(path, entries);
  return images;
}

}  // namespace cosen
