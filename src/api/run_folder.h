#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "cosen/html.h"
#include "cosen/json.h"
#include "cosen/monitor.h"
#include "cosen/options.h"

namespace cosen {

/// The verb that a folder is for. Only `train` keeps a model and a checkpoint there.
enum class Verb : std::uint8_t { train, compare, evaluate };

/// The folder that a run writes to. It is claimed before the work starts, so that no result is
/// ever lost to a folder that cannot be written or that another run is using.
class RunFolder {
 public:
  /// By default it is named after the data and the verb, under "runs", and numbered if that is
  /// taken. To `resume`, it is the latest of those, and may hold a checkpoint.
  RunFolder(const OutputOptions& options, const std::filesystem::path& data, Verb verb,
            bool resume = false);
  /// Removes a folder that it made and wrote nothing to.
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Empty if nothing is to be saved.
  const std::filesystem::path& path() const { return path_; }

  /// Writes metrics.json and report.html for `Results` or a `Comparison`.
  template <typename Outcome>
  void write_report(const Outcome& outcome, const Monitor& monitor) const {
    if (!path_.empty()) write(to_json(outcome), to_html(outcome), monitor);
  }

 private:
  void write(std::string_view json, std::string_view html, const Monitor& monitor) const;

  std::filesystem::path path_;
  bool made_ = false;
  int lock_ = -1;
};

}  // namespace cosen
