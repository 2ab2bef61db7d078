#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cosen/monitor.h"
#include "cosen/options.h"
#include "cosen/results.h"

namespace cosen {

struct Classifier;

/// A trained classifier. It never changes, so copies are cheap and threads may share it.
class Model {
 public:
  /// Opens a run's folder or its model file.
  static Model load(const std::filesystem::path& run);
  explicit Model(Classifier classifier);

  const std::vector<std::string>& classes() const;

  /// The same network with its answers tuned to another goal. What `goal` leaves empty is kept.
  Model with_goal(const GoalOptions& goal, const Monitor& monitor = {}) const;

  /// Classifies files, and the images at any depth of folders. `receive` gets each prediction in
  /// order. A file that cannot be read gets one too, which says why.
  void predict(std::span<const std::filesystem::path> paths,
               const std::function<void(const Prediction&)>& receive, int threads = 0,
               const Monitor& monitor = {}) const;

  /// Measures it on labelled images: the test part of `data`, or else its validation part, or else
  /// all of it.
  Results evaluate(const std::filesystem::path& data, const EvaluateOptions& options = {},
                   const Monitor& monitor = {}) const;

  void save(const std::filesystem::path& file) const;

  /// Writes an ONNX file that gives the same answers as `predict`. It fails if the file exists,
  /// unless it may `overwrite` it.
  void export_onnx(const std::filesystem::path& file, bool overwrite = false) const;

 private:
  std::shared_ptr<const Classifier> classifier_;
};

}  // namespace cosen
