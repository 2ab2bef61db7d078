#include "train/checkpoint.h"

#include <algorithm>

#include "core/fail.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/words.h"
#include "train/settings.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_name = "cosen-checkpoint";
constexpr std::string_view extension = ".safetensors";
constexpr const char* settings_part = "settings";

/// Another value changes only the rounding, so it is no reason to refuse a run.
constexpr const char* workers_setting = "workers";

/// The seconds from one save to the next. Saving takes a hundredth of the time, and a run that is
/// killed loses a twentieth of its work, within bounds.
double pause_after(double seconds_to_save, double seconds_run) {
  constexpr double shortest = 0.2;
  constexpr double longest = 300;
  return std::clamp(std::max(100 * seconds_to_save, seconds_run / 20), shortest, longest);
}

fs::path file_in(const fs::path& folder, const std::string& part) {
  return folder / (part + std::string(extension));
}

bool is_there(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

}  // namespace

class Checkpoint::Folder {
 public:
  Folder(const fs::path& run, Settings settings, Ranks& ranks, Monitor monitor)
      : path_(run.empty() ? run : run / folder_name),
        settings_(std::move(settings)),
        ranks_(ranks),
        monitor_(std::move(monitor)) {
    settings_[workers_setting] =
        fmt::format("{} of {}", counted(ranks.count(), "rank"), counted(thread_count(), "thread"));
  }

  void take_over() {
    begun_ = writes() && is_there(file_in(path_, settings_part));
    Settings earlier;
    if (!load(settings_part, [&](const Record& record) { earlier = record.texts; })) return;
    const std::string workers = std::exchange(earlier[workers_setting], settings_[workers_setting]);
    if (const std::string found = differences(earlier, settings_); !found.empty()) {
      fail(
          "{} cannot be resumed with other data or settings: {}. Restore them, or give "
          "--overwrite in place of --resume to start again.",
          path_.parent_path().string(), found);
    }
    if (workers != settings_[workers_setting]) {
      monitor_.warn(fmt::format(
          "The run began on {}, so any training that is left will round differently.", workers));
    }
    // A save that was cut short leaves a file of another extension.
    remove_files([](const fs::path& file) { return file.extension() != extension; });
  }

  bool load(const std::string& part, const std::function<void(const Record&)>& read) {
    const fs::path file = file_in(path_, part);
    const bool found = begun_ && is_there(file);
    if (ranks_.most(found ? 1 : 0) == 0) return false;
    try {
      std::string bytes(found ? MappedFile(file).bytes() : "");
      ranks_.broadcast(bytes);
      const Record record = decode_record(std::exchange(bytes, {}));
      read(record);
    } catch (const Error& error) {
      fail("{} cannot be used. {} To start again, give --overwrite in place of --resume.",
           file.string(), error.what());
    }
    return true;
  }

  bool save(const std::string& part, const std::function<Record()>& make) {
    // A part must not outlive the state that it rests on.
    if (!writes() || (!unsaved_.empty() && unsaved_ != part)) return false;
    const double start = seconds_since(opened_);
    bool saved = false;
    try {
      if (const Record record = make(); all_finite(record.tensors)) {
        write(part, record);
        unsaved_.clear();
        saved = true;
      }
    } catch (const Error& error) {
      if (std::exchange(unsaved_, part).empty()) {
        monitor_.warn(fmt::format("{}. Training goes on, but an interruption would lose more.",
                                  error.what()));
      }
    }
    const double end = seconds_since(opened_);
    next_save_ = end + pause_after(end - start, end);
    return saved;
  }

  bool is_due() const { return seconds_since(opened_) >= next_save_; }
  bool has_begun() const { return begun_; }

  void release(const std::string& setting) {
    if (!begun_) return;
    settings_.erase(setting);
    unsaved_.clear();
    save(settings_part, [&] { return Record{.texts = settings_}; });
  }

  void keep_only(const std::string& part) const {
    remove_files([&](const fs::path& file) {
      return file != file_in(path_, part) && file != file_in(path_, settings_part);
    });
  }

 private:
  bool writes() const { return !path_.empty() && ranks_.is_first(); }

  void write(const std::string& part, const Record& record) {
    const fs::path settings_file = file_in(path_, settings_part);
    if (!begun_) {
      std::error_code problem;
      // Without their settings, an earlier run's parts are never read.
      fs::remove(settings_file, problem);
      fs::remove_all(path_, problem);
      if (!problem) fs::create_directory(path_, problem);
      if (problem) fail("{}: cannot be made. {}", path_.string(), problem.message());
    }
    if (!settings_written_) write_atomically(settings_file, encode({.texts = settings_}));
    begun_ = settings_written_ = true;
    write_atomically(file_in(path_, part), encode(record));
  }

  void remove_files(const std::function<bool(const fs::path&)>& unwanted) const {
    std::error_code harmless;
    for (const fs::path& file : fs::directory_iterator(path_, harmless)) {
      if (unwanted(file)) fs::remove(file, harmless);
    }
  }

  fs::path path_;
  Settings settings_;
  Ranks& ranks_;
  Monitor monitor_;

  /// Whether what is on the disk belongs to this run.
  bool begun_ = false;
  bool settings_written_ = false;
  /// The part whose last save failed.
  std::string unsaved_;
  Moment opened_ = std::chrono::steady_clock::now();
  double next_save_ = 0;
};

Checkpoint::Checkpoint(const fs::path& run, Settings settings, bool resume, Ranks& ranks,
                       const Monitor& monitor)
    : folder_(std::make_shared<Folder>(run, std::move(settings), ranks, monitor)) {
  if (resume) folder_->take_over();
}

bool Checkpoint::exists_in(const fs::path& run) {
  return is_there(file_in(run / folder_name, settings_part));
}

Settings Checkpoint::settings_in(const fs::path& run) {
  try {
    return decode_record(MappedFile(file_in(run / folder_name, settings_part)).bytes()).texts;
  } catch (const Error&) {
    // Taking the checkpoint over names any damage.
    return {};
  }
}

Checkpoint Checkpoint::operator/(std::string_view part) const {
  Checkpoint inner = *this;
  inner.part_.append(part_.empty() ? "" : "-").append(part);
  return inner;
}

bool Checkpoint::load(const std::function<void(const Record&)>& read) const {
  return folder_ && folder_->load(part_, read);
}

bool Checkpoint::save(const std::function<Record()>& make) const {
  return folder_ && folder_->save(part_, make);
}

bool Checkpoint::offer(const std::function<void()>& report,
                       const std::function<Record()>& make) const {
  try {
    report();
  } catch (...) {
    save(make);
    throw;
  }
  return folder_ && folder_->is_due() && save(make);
}

bool Checkpoint::has_begun() const { return folder_ && folder_->has_begun(); }

void Checkpoint::release(const std::string& setting) const {
  if (folder_) folder_->release(setting);
}

void Checkpoint::keep_only_this() const {
  if (folder_) folder_->keep_only(part_);
}

}  // namespace cosen
