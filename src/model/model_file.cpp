#include "model/model_file.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/limits.h"
#include "model/checks.h"
#include "model/network_json.h"
#include "model/whole_numbers.h"

namespace cosen {
namespace {

using nlohmann::json;

constexpr const char* version_key = "cosen.format";
constexpr const char* description_key = "cosen.classifier";
constexpr const char* checksum_key = "cosen.checksum";

/// Covers the content and not its layout, which another writer of safetensors may choose anew.
std::string checksum(const Safetensors& content) {
  std::uint64_t sum = 0;
  const auto add = [&](std::string_view bytes) {
    sum = XXH3_64bits_withSeed(bytes.data(), bytes.size(), sum);
  };
  add(content.metadata.at(description_key));
  for (const auto& [name, tensor] : content.tensors) {
    add(name);
    add(tensor.bytes);
  }
  return fmt::format("{:016x}", sum);
}

/// Names each array that is a tensor of its own. A thousand classes make these too large for JSON.
void for_each_array(auto& classifier, const auto& visit) {
  auto& decider = classifier.decider;
  visit("cosen.costs", "F64", classifier.costs);
  visit("cosen.goal.costs", "F64", decider.goal.costs);
  visit("cosen.goal.stated_shares", "F64", decider.goal.stated_shares);
  visit("cosen.decider.bias", "F64", decider.bias);
  visit("cosen.decider.offsets", "F64", decider.offsets);
  visit("cosen.decider.thresholds", "F64", decider.thresholds);
  visit("cosen.decider.held_out_outputs", "F32", decider.held_out_outputs);
}

template <typename Array>
StoredTensor store_array(const char* type, const Array& array) {
  return {type,
          Array::IsVectorAtCompileTime ? Dimensions{array.size()}
                                       : Dimensions{array.rows(), array.cols()},
          {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(*array.data())}};
}

template <typename Array>
void take_array(Safetensors& content, const std::string& name, const char* type, Array& array) {
  constexpr std::size_t rank = Array::IsVectorAtCompileTime ? 1 : 2;
  const auto entry = content.tensors.extract(name);
  if (!entry) fail("\"{}\" is missing", name);
  const StoredTensor& tensor = entry.mapped();
  if (tensor.type != type || tensor.dimensions.size() != rank) {
    fail("\"{}\" should be {} with {} dimensions", name, type, rank);
  }
  // The file's length does not bound the other dimension of an empty matrix.
  if (tensor.bytes.empty() &&
      std::cmp_greater(std::ranges::max(tensor.dimensions), limits::classes)) {
    fail("\"{}\" is empty, yet has the dimensions {}", name, tensor.dimensions);
  }
  array.resize(tensor.dimensions[0], rank == 1 ? 1 : tensor.dimensions[1]);
  std::ranges::copy(tensor.bytes, reinterpret_cast<char*>(array.data()));
}

json describe_preprocessing(const Preprocessing& preprocessing) {
  if (preprocessing.vector_length > 0) return {{"vector_length", preprocessing.vector_length}};
  json object = {{"shape", preprocessing.shape}, {"crop", nullptr}, {"window", nullptr}};
  if (const auto& crop = preprocessing.crop) {
    object["crop"] = {
        {"left", crop->left}, {"top", crop->top}, {"width", crop->width}, {"height", crop->height}};
  }
  if (const auto& window = preprocessing.window) {
    object["window"] = {{"low", window->low}, {"high", window->high}};
  }
  return object;
}

Preprocessing read_preprocessing(const json& object) {
  if (object.contains("vector_length")) return {.vector_length = whole_at(object, "vector_length")};
  Preprocessing preprocessing{object.at("shape").get<Shape>()};
  if (const json& crop = object.at("crop"); !crop.is_null()) {
    preprocessing.crop = {whole_at(crop, "left"), whole_at(crop, "top"), whole_at(crop, "width"),
                          whole_at(crop, "height")};
  }
  if (const json& window = object.at("window"); !window.is_null()) {
    preprocessing.window = {window.at("low"), window.at("high")};
  }
  return preprocessing;
}

json describe_goal(const Goal& goal) {
  json floors = json::array();
  for (const Floor& floor : goal.floors) {
    floors.push_back({{"class", floor.label}, {"recall", floor.recall}});
  }
  return {{"objective", objective_name(goal.objective)},
          {"floors", floors},
          {"confidence", goal.confidence},
          {"unsure", goal.unsure},
          {"counts", goal.counts}};
}

Goal read_goal(const json& object) {
  Goal goal;
  goal.objective = objective_named(object.at("objective").get<std::string>(), "the goal");
  for (const json& floor : object.at("floors")) {
    goal.floors.push_back({whole_at(floor, "class"), floor.at("recall")});
  }
  object.at("confidence").get_to(goal.confidence);
  object.at("unsure").get_to(goal.unsure);
  goal.counts = wholes_at(object, "counts");
  return goal;
}

json describe_decider(const Decider& decider) {
  return {{"rule", rule_name(decider.rule)},
          {"scale", decider.scale},
          {"unsure_below", decider.unsure_below},
          {"held_out_labels", decider.held_out_labels}};
}

Decider read_decider(const json& object) {
  Decider decider;
  decider.rule = rule_named(object.at("rule").get<std::string>(), "the decision rule");
  object.at("scale").get_to(decider.scale);
  object.at("unsure_below").get_to(decider.unsure_below);
  decider.held_out_labels = wholes_at(object, "held_out_labels");
  return decider;
}

Safetensors encode(const Classifier& classifier) {
  const json description = {{"network", classifier.network},
                            {"class_names", classifier.class_names},
                            {"training_counts", classifier.training_counts},
                            {"preprocessing", describe_preprocessing(classifier.preprocessing)},
                            {"method", classifier.method},
                            {"goal", describe_goal(classifier.decider.goal)},
                            {"decider", describe_decider(classifier.decider)}};
  Safetensors content = to_safetensors(classifier.weights);
  for_each_array(classifier, [&](const std::string& name, const char* type, const auto& array) {
    content.tensors[name] = store_array(type, array);
  });
  content.metadata[version_key] = std::to_string(model_format);
  content.metadata[description_key] = description.dump();
  content.metadata[checksum_key] = checksum(content);
  return content;
}

Classifier decode(Safetensors content) {
  const json description = json::parse(content.metadata.at(description_key));
  Classifier classifier;
  description.at("network").get_to(classifier.network);
  description.at("class_names").get_to(classifier.class_names);
  classifier.training_counts = wholes_at(description, "training_counts");
  description.at("method").get_to(classifier.method);
  classifier.preprocessing = read_preprocessing(description.at("preprocessing"));
  classifier.decider = read_decider(description.at("decider"));
  classifier.decider.goal = read_goal(description.at("goal"));
  for_each_array(classifier, [&](const std::string& name, const char* type, auto& array) {
    take_array(content, name, type, array);
  });
  for (const auto& [name, tensor] : content.tensors) {
    if (tensor.type != "F32") fail("\"{}\" should be F32", name);
  }
  classifier.weights = to_weights(content);
  check_classifier(classifier);
  return classifier;
}

void check_envelope(const Safetensors& content, const std::string& file) {
  if (!is_model_file(content)) {
    fail("{}: is not a cosen model. If it holds timm's weights, train from it with --weights.",
         file);
  }
  const auto& metadata = content.metadata;
  const std::string& stated = metadata.at(version_key);
  int format = 0;
  std::from_chars(stated.data(), stated.data() + stated.size(), format);
  if (format > model_format) {
    fail("{}: is in model format {}, and cosen {} reads format {}. Install a newer cosen.", file,
         format, COSEN_VERSION, model_format);
  }
  if (stated != std::to_string(model_format)) {
    fail("{}: has been damaged or altered: it names no model format. Get a fresh copy.", file);
  }
  if (!metadata.contains(description_key) || !metadata.contains(checksum_key) ||
      metadata.at(checksum_key) != checksum(content)) {
    fail("{}: has been damaged or altered: its checksum does not match. Get a fresh copy.", file);
  }
}

}  // namespace

std::string classifier_bytes(const Classifier& classifier) {
  check_classifier(classifier);
  return serialise(encode(classifier));
}

void save_classifier(const Classifier& classifier, const std::filesystem::path& path) {
  std::string bytes;
  try {
    bytes = classifier_bytes(classifier);
  } catch (const std::exception& error) {
    fail("{}: the model cannot be saved: {}", path.string(), error.what());
  }
  write_atomically(path, bytes);
}

Classifier load_classifier(const std::filesystem::path& run) {
  const std::string file = model_file_of(run);
  return parse_classifier(MappedFile(file).bytes(), file);
}

Classifier parse_classifier(std::string_view bytes, const std::string& file) {
  Safetensors content = parse_safetensors(bytes, file);
  check_envelope(content, file);
  try {
    return decode(std::move(content));
  } catch (const Error& error) {
    fail("{}: is not a valid model: {}", file, error.what());
  } catch (const json::exception& error) {
    fail("{}: is not a valid model: its description cannot be read: {}", file, error.what());
  }
}

std::filesystem::path model_file_of(const std::filesystem::path& run) {
  std::error_code reported_on_opening;
  return std::filesystem::is_directory(run, reported_on_opening) ? run / model_file_name : run;
}

bool is_model_file(const Safetensors& content) { return content.metadata.contains(version_key); }

}  // namespace cosen
