#include "nn/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/names.h"

namespace cosen {
namespace {

constexpr bool with_relu = true;

/// Adds a layer that the latest one feeds.
void append(Network& network, std::string name, Operation operation, bool relu = false) {
  network.layers.push_back({std::move(name), operation, network.last(), relu});
}

/// Adds "<block>conv<n>", fed by `input`, then "<block>bn<n>" and a ReLU.
void append_unit(Network& network, std::string_view block, int n, Convolution convolution,
                 int input, std::optional<int> shortcut = {}) {
  network.layers.push_back({fmt::format("{}conv{}", block, n), convolution, input});
  append(network, fmt::format("{}bn{}", block, n), BatchNorm{shortcut}, with_relu);
}

/// Adds a chain of units and a shortcut around it, projected where the shape changes.
void append_residual(Network& network, const std::string& block,
                     const std::vector<Convolution>& chain) {
  int input = network.last();
  int shortcut = input;
  const int channels = chain.back().channels;
  const int stride = std::ranges::max(chain, {}, &Convolution::stride).stride;
  if (stride > 1 || channels != Shapes(network)[input].channels) {
    append(network, block + "downsample.0", Convolution{channels, 1, stride});
    append(network, block + "downsample.1", BatchNorm{});
    shortcut = network.last();
  }
  for (int n = 1; const Convolution& convolution : chain) {
    const bool last = &convolution == &chain.back();
    append_unit(network, block, n++, convolution, input,
                last ? std::optional(shortcut) : std::nullopt);
    input = network.last();
  }
}

using Block = std::vector<Convolution> (*)(int width, int stride);

std::vector<Convolution> basic(int width, int stride) { return {{width, 3, stride}, {width, 3}}; }

std::vector<Convolution> bottleneck(int width, int stride) {
  return {{width, 1}, {width, 3, stride}, {4 * width, 1}};
}

/// Each stage after the first halves the map and doubles the width.
void append_stages(Network& network, int width, Block block, const std::vector<int>& depths) {
  for (int stage = 1; const int depth : depths) {
    for (int index = 0; index < depth; ++index) {
      const int stride = stage > 1 && index == 0 ? 2 : 1;
      append_residual(network, fmt::format("layer{}.{}.", stage, index), block(width, stride));
    }
    ++stage;
    width *= 2;
  }
}

void append_head(Network& network, int classes) {
  append(network, "global_pool", AveragePool{});
  append(network, "fc", Dense{classes});
}

/// Made of what the engine runs fastest: 3x3 convolutions of stride 1. Pooling comes ahead of batch
/// norm, which then has a quarter of the work.
void pooling_resnet(Network& network, int classes, const std::vector<int>& widths,
                    int first_with_block) {
  constexpr int smallest_side_to_pool = 6;
  for (int stage = 1; const int width : widths) {
    const std::string block = fmt::format("layer{}.", stage);
    append(network, block + "conv", Convolution{width});
    const Shape map = Shapes(network)[network.last()];
    if (std::min(map.height, map.width) >= smallest_side_to_pool) {
      // Plain 2x2 pooling would drop the last row or column of an odd map.
      const bool even = map.height % 2 == 0 && map.width % 2 == 0;
      append(network, block + "pool", even ? MaxPool{} : MaxPool{3, 2, 1});
    }
    append(network, block + "bn", BatchNorm{}, with_relu);
    if (stage++ >= first_with_block) append_residual(network, block + "0.", basic(width, 1));
  }
  append_head(network, classes);
}

void compact(Network& n, int classes) { pooling_resnet(n, classes, {32, 64, 128}, 2); }
void wide(Network& n, int classes) { pooling_resnet(n, classes, {48, 96, 128}, 1); }

void resnet32(Network& network, int classes) {
  append_unit(network, "", 1, {16}, Network::source);
  append_stages(network, 16, basic, {5, 5, 5});
  append_head(network, classes);
}

void imagenet_resnet(Network& network, int classes, Block block, const std::vector<int>& depths) {
  append_unit(network, "", 1, {64, 7, 2}, Network::source);
  append(network, "maxpool", MaxPool{3, 2, 1});
  append_stages(network, 64, block, depths);
  append_head(network, classes);
}

void resnet18(Network& n, int classes) { imagenet_resnet(n, classes, basic, {2, 2, 2, 2}); }
void resnet34(Network& n, int classes) { imagenet_resnet(n, classes, basic, {3, 4, 6, 3}); }
void resnet50(Network& n, int classes) { imagenet_resnet(n, classes, bottleneck, {3, 4, 6, 3}); }

void vgg16(Network& network, int classes) {
  int position = 0;  // in timm's list of modules, where each ReLU takes a place too
  const auto name = [&](int places) {
    return fmt::format("features.{}", std::exchange(position, position + places));
  };
  for (const auto& [width, depth] : {std::pair{64, 2}, {128, 2}, {256, 3}, {512, 3}, {512, 3}}) {
    for (int n = 0; n < depth; ++n) {
      append(network, name(2), Convolution{.channels = width, .bias = true}, with_relu);
    }
    append(network, name(1), MaxPool{});
  }
  append(network, "pre_logits.pool", AveragePool{7});
  append(network, "pre_logits.fc1", Dense{4096}, with_relu);
  append(network, "pre_logits.drop", Dropout{0.5F});
  append(network, "pre_logits.fc2", Dense{4096}, with_relu);
  append(network, "head.fc", Dense{classes});
}

struct Entry {
  std::string_view name;
  void (*add_layers)(Network&, int classes);
  std::string_view repository;
};

constexpr std::array catalogue{
    Entry{"compact", compact, ""},
    Entry{"wide", wide, ""},
    Entry{"resnet32", resnet32, ""},
    Entry{"resnet18", resnet18, "timm/resnet18.tv_in1k"},
    Entry{"resnet34", resnet34, "timm/resnet34.a1_in1k"},
    Entry{"resnet50", resnet50, "timm/resnet50.a1_in1k"},
    Entry{"vgg16", vgg16, "timm/vgg16.tv_in1k"},
};

const Entry& find_entry(std::string_view name) {
  return find_row(catalogue, name, "network", "--model");
}

}  // namespace

std::vector<std::string> network_names() { return names_of(catalogue); }

Network make_network(std::string_view name, Shape images, int classes) {
  const Entry& entry = find_entry(name);
  Network network{.name = std::string(name),
                  .input = images,
                  .mean = {0.5F, 0.5F, 0.5F},
                  .deviation = {0.25F, 0.25F, 0.25F}};
  if (!entry.repository.empty()) {
    network.input.channels = 3;
    network.mean = {0.485F, 0.456F, 0.406F};
    network.deviation = {0.229F, 0.224F, 0.225F};
  }
  entry.add_layers(network, classes);
  return network;
}

std::string_view pretrained_repository(std::string_view name) {
  return find_entry(name).repository;
}

}  // namespace cosen
