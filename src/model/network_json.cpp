#include "model/network_json.h"

#include <nlohmann/json.hpp>

#include "core/names.h"
#include "model/whole_numbers.h"

namespace cosen {
namespace {

using nlohmann::json;

// Each operation's name and settings are spelled out, so that the file's format does not follow a
// change to the structs.

json describe(const Convolution& convolution) {
  return {{"type", "convolution"},
          {"channels", convolution.channels},
          {"kernel", convolution.kernel},
          {"stride", convolution.stride},
          {"bias", convolution.bias}};
}

json describe(const BatchNorm& norm) {
  return {{"type", "batch_norm"}, {"shortcut", norm.shortcut ? json(*norm.shortcut) : json()}};
}

json describe(const MaxPool& pool) {
  return {{"type", "max_pool"},
          {"kernel", pool.kernel},
          {"stride", pool.stride},
          {"padding", pool.padding}};
}

json describe(const AveragePool& pool) { return {{"type", "average_pool"}, {"side", pool.side}}; }

json describe(const Dense& dense) { return {{"type", "dense"}, {"outputs", dense.outputs}}; }

json describe(const Dropout& dropout) { return {{"type", "dropout"}, {"rate", dropout.rate}}; }

struct OperationReader {
  std::string_view name;
  Operation (*read)(const json& layer);
};

constexpr std::array<OperationReader, std::variant_size_v<Operation>> operation_readers{{
    {"convolution",
     [](const json& layer) -> Operation {
       return Convolution{whole_at(layer, "channels"), whole_at(layer, "kernel"),
                          whole_at(layer, "stride"), layer.at("bias")};
     }},
    {"batch_norm",
     [](const json& layer) -> Operation {
       return layer.at("shortcut").is_null() ? BatchNorm{} : BatchNorm{whole_at(layer, "shortcut")};
     }},
    {"max_pool",
     [](const json& layer) -> Operation {
       return MaxPool{whole_at(layer, "kernel"), whole_at(layer, "stride"),
                      whole_at(layer, "padding")};
     }},
    {"average_pool",
     [](const json& layer) -> Operation { return AveragePool{whole_at(layer, "side")}; }},
    {"dense", [](const json& layer) -> Operation { return Dense{whole_at(layer, "outputs")}; }},
    {"dropout", [](const json& layer) -> Operation { return Dropout{layer.at("rate")}; }},
}};

json describe_layer(const Layer& layer) {
  json object = std::visit([](const auto& known) { return describe(known); }, layer.operation);
  object["name"] = layer.name;
  object["input"] = layer.input;
  object["relu"] = layer.relu;
  return object;
}

Layer read_layer(const json& object) {
  const std::string name = object.at("name");
  const std::string type = object.at("type");
  const OperationReader& reader = find_row(operation_readers, type, "type of layer", name);
  return {name, reader.read(object), whole_at(object, "input"), object.at("relu")};
}

}  // namespace

void to_json(json& object, const Shape& shape) {
  object = {{"height", shape.height}, {"width", shape.width}, {"channels", shape.channels}};
}

void from_json(const json& object, Shape& shape) {
  shape = {whole_at(object, "height"), whole_at(object, "width"), whole_at(object, "channels")};
}

void to_json(json& object, const Network& network) {
  object = {{"name", network.name},
            {"input", network.input},
            {"mean", network.mean},
            {"deviation", network.deviation},
            {"layers", json::array()}};
  for (const Layer& layer : network.layers) object["layers"].push_back(describe_layer(layer));
}

void from_json(const json& object, Network& network) {
  object.at("name").get_to(network.name);
  object.at("input").get_to(network.input);
  object.at("mean").get_to(network.mean);
  object.at("deviation").get_to(network.deviation);
  network.layers.clear();
  for (const json& layer : object.at("layers")) network.layers.push_back(read_layer(layer));
}

}  // namespace cosen
