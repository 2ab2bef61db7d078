#include "data/locate.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/fail.h"
#include "core/limits.h"
#include "data/naming.h"
#include "data/walk.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

/// "a/b/c", "b/c" and "c", but none with more folders than an image can lie in.
std::vector<std::string> endings_of(std::string_view path) {
  std::vector<std::string> endings;
  for (std::size_t start = path.size() + 1;
       start-- > 0 && endings.size() <= limits::folder_depth;) {
    if (start == 0 || path[start - 1] == '/') endings.emplace_back(path.substr(start));
  }
  std::ranges::reverse(endings);
  return endings;
}

/// The images below a list's folder, by every ending of their paths.
class ImageIndex {
 public:
  explicit ImageIndex(const fs::path& list)
      : list_(list), images_(walk(fs::absolute(list).parent_path()).images) {
    for (const std::string& image : images_) {
      for (const std::string& ending : endings_of(lower_case(image))) {
        by_ending_[ending].push_back(&image);
        by_ending_[ending.substr(0, ending.rfind('.'))].push_back(&image);
      }
    }
  }

  /// The image whose path ends in `written`, or is how `written` ends. Null if there is none.
  const std::string* find(const std::string& written) const {
    const std::string path = lower_case(written);
    for (const std::string& ending : endings_of(path)) {
      const auto found = by_ending_.find(ending);
      if (found == by_ending_.end()) continue;
      const std::vector<const std::string*>& images = found->second;
      // "cat/1.jpg" must not be taken for "dog/1.jpg" merely because the cat is missing.
      if (ending != path &&
          std::ranges::count(*images[0], '/') != std::ranges::count(ending, '/')) {
        return nullptr;
      }
      if (images.size() > 1) {
        fail(R"({}: "{}" could be "{}" or "{}". Write its path from the list's folder.)",
             list_.string(), written, *images[0], *images[1]);
      }
      return images[0];
    }
    return nullptr;
  }

 private:
  fs::path list_;
  std::vector<std::string> images_;
  std::unordered_map<std::string, std::vector<const std::string*>> by_ending_;
};

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

}  // namespace

std::vector<fs::path> locate_images(const fs::path& list, std::vector<std::string> written) {
  const fs::path folder = list.parent_path();
  std::vector<fs::path> files;
  for (std::string& path : written) {
    std::ranges::replace(path, '\\', '/');
    if (path.starts_with("./")) path.erase(0, 2);
    files.push_back(folder / path);
  }
  if (std::ranges::any_of(files, is_file)) return files;

  const ImageIndex index(list);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (const std::string* image = index.find(written[i])) files[i] = folder / *image;
  }
  if (std::ranges::none_of(files, is_file)) {
    fail(R"({}: none of its images was found, such as "{}". Paths start at the list's folder.)",
         list.string(), written[0]);
  }
  return files;
}

}  // namespace cosen
