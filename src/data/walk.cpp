#include "data/walk.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <string_view>
#include <utility>

#include "core/fail.h"
#include "core/limits.h"
#include "data/naming.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr auto litter = std::to_array<std::string_view>(
    {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found",
     "Thumbs.db", "desktop.ini"});

bool is_litter(std::string_view name) {
  return name.starts_with('.') || std::ranges::contains(litter, name);
}

void sort(FolderContent& content) {
  std::ranges::sort(content.folders);
  std::ranges::sort(content.images);
  std::ranges::sort(content.others);
}

}  // namespace

FolderContent look_in(const fs::path& folder) {
  FolderContent content;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem); !problem && entry != fs::end(entry);
       entry.increment(problem)) {
    std::string name = entry->path().filename();
    if (is_litter(name)) continue;
    // A link that leads nowhere counts as a file, so that it is reported when it is read.
    std::error_code broken_link;
    if (entry->is_directory(broken_link)) {
      content.folders.push_back(std::move(name));
    } else {
      (is_image_name(name) ? content.images : content.others).push_back(std::move(name));
    }
  }
  if (problem) fail("{}: {}", folder.string(), problem.message());
  sort(content);
  return content;
}

FolderContent walk(const fs::path& folder) {
  FolderContent content;
  // The folders that were entered, and those above them.
  std::set<fs::path> barred;
  // Links wait at the back, so that a folder is listed under its real name if it has one here.
  std::deque<std::string> waiting{""};
  while (!waiting.empty()) {
    const std::string prefix = std::move(waiting.front());
    waiting.pop_front();
    std::error_code problem;
    fs::path real = fs::canonical(folder / prefix, problem);
    if (problem) fail("{}: {}", (folder / prefix).string(), problem.message());
    if (barred.contains(real)) continue;
    while (barred.insert(real).second) real = real.parent_path();

    if (std::cmp_greater(std::ranges::count(prefix, '/'), limits::folder_depth)) {
      fail("{}: has folders more than {} deep, which is the limit. Move the images higher up.",
           (folder / prefix.substr(0, prefix.find('/'))).string(), limits::folder_depth);
    }
    if (!prefix.empty()) content.folders.push_back(prefix.substr(0, prefix.size() - 1));
    const FolderContent here = look_in(folder / prefix);
    for (const std::string& name : here.images) content.images.push_back(prefix + name);
    for (const std::string& name : here.others) content.others.push_back(prefix + name);
    for (const std::string& name : here.folders) {
      const bool is_link = fs::is_symlink(folder / prefix / name, problem);
      waiting.insert(is_link ? waiting.end() : waiting.begin(), prefix + name + '/');
    }
  }
  sort(content);
  return content;
}

}  // namespace cosen
