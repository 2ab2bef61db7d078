#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cosen/data.h"
#include "cosen/monitor.h"
#include "cosen/options.h"
#include "cosen/results.h"

namespace cosen {

struct Classifier;
class EnginePool;

/// What a network's last layer is fed: a row of `width` numbers for each image.
struct Embeddings {
  std::size_t width = 0;
  std::vector<float> values;
};

/// A trained classifier. It never changes, so copies are cheap and threads may share it.
/// The first call prepares the network for the processor, and later calls use that work again.
class Model {
 public:
  /// Opens a run's folder or its model file.
  static Model load(const std::filesystem::path& run);
  /// Reads what `to_bytes` gave.
  static Model from_bytes(std::string_view bytes);
  explicit Model(Classifier classifier);

  const std::vector<std::string>& classes() const;

  /// The same network with its answers tuned to another goal. What `goal` leaves empty is kept.
  Model with_goal(const GoalOptions& goal, const Monitor& monitor = {}) const;

  /// Classifies files, arrays, and the images at any depth of folders. `receive` gets each
  /// prediction in order. A file that cannot be read gets one too, which says why.
  void predict(std::span<const Input> inputs, const std::function<void(const Prediction&)>& receive,
               int threads = 0, const Monitor& monitor = {}) const;
  void predict(std::span<const std::filesystem::path> paths,
               const std::function<void(const Prediction&)>& receive, int threads = 0,
               const Monitor& monitor = {}) const;

  /// The features of each image, in the order of `predict`. Fails on a file that cannot be read.
  Embeddings embed(std::span<const Input> inputs, int threads = 0,
                   const Monitor& monitor = {}) const;

  /// Measures it on labelled images: the test part of `data`, or else its validation part, or else
  /// all of it.
  Results evaluate(const Data& data, const EvaluateOptions& options = {},
                   const Monitor& monitor = {}) const;

  /// Writes the model's file. It fails if the file exists, unless it may `overwrite` it.
  void save(const std::filesystem::path& file, bool overwrite = false) const;
  /// The content of the file that `save` writes.
  std::string to_bytes() const;

  /// Writes an ONNX file that gives the same answers as `predict`. It fails if the file exists,
  /// unless it may `overwrite` it.
  void export_onnx(const std::filesystem::path& file, bool overwrite = false) const;

 private:
  std::shared_ptr<const Classifier> classifier_;
  std::shared_ptr<EnginePool> engines_;
};

}  // namespace cosen
