/// What a run keeps on disk as it goes, so that it can be continued.
///
/// A checkpoint is a folder with the run's settings and a file for each part of its work: a block
/// of features, or the training of one network or head. Each file is replaced atomically, and a
/// part depends only on parts that were finished before it, so the folder is whole at every moment.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "cosen/monitor.h"
#include "train/record.h"

namespace cosen {

class Ranks;

/// A whole checkpoint, or one part of it. Copies refer to the same folder.
class Checkpoint {
 public:
  /// One that keeps nothing.
  Checkpoint() = default;

  /// With `resume`, takes over what `run` holds, and fails if that has other settings. Otherwise
  /// the first save replaces it. Only the first rank touches the disk, and none does if `run` is
  /// empty.
  Checkpoint(const std::filesystem::path& run, std::map<std::string, std::string> settings,
             bool resume, Ranks& ranks, const Monitor& monitor);

  static bool exists_in(const std::filesystem::path& run);

  /// The settings that `run` was begun with. Empty if it has none that can be read.
  static std::map<std::string, std::string> settings_in(const std::filesystem::path& run);

  Checkpoint operator/(std::string_view part) const;

  /// Calls `read` with the part, if it was saved. All ranks call this together.
  bool load(const std::function<void(const Record&)>& read) const;

  /// Returns whether it was saved, which tensors that are not finite never are. A disk that cannot
  /// take it gives a warning, since the run may well end without ever needing it.
  bool save(const std::function<Record()>& make) const;

  /// Calls `report`, then saves if it is time to, or if `report` throws to stop the run.
  bool offer(const std::function<void()>& report, const std::function<Record()>& make) const;

  /// Whether `--resume` would find anything.
  bool has_begun() const;

  /// Lets the run be resumed with another value of a setting.
  void release(const std::string& setting) const;

  /// Removes the other parts, once this one has been saved.
  void keep_only_this() const;

 private:
  class Folder;

  std::shared_ptr<Folder> folder_;
  std::string part_;
};

}  // namespace cosen
