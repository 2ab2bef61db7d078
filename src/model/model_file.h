/// A classifier as one safetensors file. docs/model-file.md defines the format.
#pragma once

#include <filesystem>
#include <string_view>

#include "model/classifier.h"
#include "model/safetensors.h"

namespace cosen {

/// Goes up with any change that would make an earlier release misread a file.
constexpr int model_format = 1;

/// What the model file is called in a run's folder.
constexpr std::string_view model_file_name = "model.safetensors";

/// Writes the file atomically. The same classifier always gives the same bytes, and one that
/// `load_classifier` would refuse is refused here.
void save_classifier(const Classifier& classifier, const std::filesystem::path& path);

/// Opens a run's folder or its model file. A cut, altered, foreign or newer file is refused, and
/// the parts of what is returned are known to fit together.
Classifier load_classifier(const std::filesystem::path& run);

/// The same two for the content of a file. Errors start with the name `file`.
std::string classifier_bytes(const Classifier& classifier);
Classifier parse_classifier(std::string_view bytes, const std::string& file);

/// The model file of a run's folder, or `run` itself if it is no folder.
std::filesystem::path model_file_of(const std::filesystem::path& run);

/// Whether a safetensors file says that it is a model file, of any version.
bool is_model_file(const Safetensors& content);

}  // namespace cosen
