#include "model/pretrained.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/fail.h"
#include "core/files.h"
#include "model/checks.h"
#include "model/hub.h"
#include "model/model_file.h"
#include "model/safetensors.h"
#include "nn/catalogue.h"

namespace cosen {
namespace {

constexpr Shape imagenet_images{224, 224, 3};
constexpr int imagenet_classes = 1000;

constexpr std::array<HubFile, 4> hub_files{{
    {"timm/resnet18.tv_in1k", 46'807'446,
     "694f673df6520a3158624e8a89af086f59923ee4cd7436fe5bc3bc71d295ad81"},
    {"timm/resnet34.a1_in1k", 87'278'522,
     "829a220f9529d2b1ffdc8719d3273463001e0daf411eaf1916865d9db62c0ed2"},
    {"timm/resnet50.a1_in1k", 102'469'840,
     "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"},
    {"timm/vgg16.tv_in1k", 553'432'986,
     "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8"},
}};

std::vector<std::string> pretrained_names() {
  std::vector<std::string> names = network_names();
  std::erase_if(names, [](const std::string& name) { return pretrained_repository(name).empty(); });
  return names;
}

template <typename Tensors>
Tensors without_last_layer(Tensors tensors, const Network& network) {
  for (const char* part : {".weight", ".bias"}) tensors.erase(network.layers.back().name + part);
  return tensors;
}

/// timm's VGG keeps dense layers as convolutions that cover their whole input. The values and
/// their order are the same.
Dimensions as_dense(const Dimensions& dimensions) {
  if (dimensions.size() != 4) return dimensions;
  return {dimensions[0], dimensions[1] * dimensions[2] * dimensions[3]};
}

/// The `given` tensors of every layer but the last, checked against `network`.
Weights fit_body(const Network& network, Weights given) {
  const auto needed = without_last_layer(weight_dimensions(network), network);
  Weights body = without_last_layer(std::move(given), network);
  for (auto& [name, tensor] : body) {
    // Only the values that it holds keep the product of a file's dimensions from overflowing.
    if (!needed.contains(name) || tensor.values.empty()) continue;
    if (as_dense(tensor.dimensions) == needed.at(name)) tensor.dimensions = needed.at(name);
  }
  check_weights(body, needed);
  return body;
}

/// Names have to match both ways, since a deeper ResNet holds all those of a shallower one.
StartingPoint recognise(Weights weights) {
  for (const std::string& name : pretrained_names()) {
    const Network network = make_network(name, imagenet_images, imagenet_classes);
    const auto needed = weight_dimensions(network);
    const auto is_needed = [&](const auto& entry) { return needed.contains(entry.first); };
    const auto is_given = [&](const auto& entry) { return weights.contains(entry.first); };
    if (std::ranges::all_of(weights, is_needed) &&
        std::ranges::all_of(without_last_layer(needed, network), is_given)) {
      return {network, fit_body(network, std::move(weights))};
    }
  }
  fail("its tensors have the names of no network that cosen knows");
}

}  // namespace

Weights pretrained_weights(std::string_view network_name, const Monitor& monitor) {
  const auto* file =
      std::ranges::find(hub_files, pretrained_repository(network_name), &HubFile::repository);
  if (file == hub_files.end()) {
    fail("{} has no pretrained weights. Pass --weights none, or choose one of: {}.", network_name,
         fmt::join(pretrained_names(), ", "));
  }
  return open_weights(fetch(*file, monitor)).weights;
}

StartingPoint open_weights(const std::filesystem::path& path) {
  const std::filesystem::path file = model_file_of(path);
  const MappedFile mapping(file);
  const Safetensors content = parse_safetensors(mapping.bytes(), file);
  if (is_model_file(content)) {
    Classifier earlier = load_classifier(file);
    return {std::move(earlier.network), std::move(earlier.weights), earlier.preprocessing};
  }
  try {
    return recognise(to_weights(content));
  } catch (const Error& error) {
    fail("{}: {}. --weights takes an earlier run, or timm's weights for one of: {}.", file.string(),
         error.what(), fmt::join(pretrained_names(), ", "));
  }
}

Weights adopt(const Network& network, Weights given, std::uint64_t seed) {
  Weights weights;
  try {
    weights = fit_body(network, std::move(given));
  } catch (const Error& error) {
    fail("The weights do not fit {}: {}. Leave out --model to use the network they were made for.",
         network.name, error.what());
  }
  const Layer& last = network.layers.back();
  const Network head{.input = Shapes(network)[last.input],
                     .layers = {{last.name, last.operation, Network::source}}};
  weights.merge(initial_weights(head, seed));
  return weights;
}

}  // namespace cosen
