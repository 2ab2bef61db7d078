#include "nn/surgery.h"

#include <span>

namespace cosen {
namespace {

void append_chain(Network& network, std::span<const Layer> chain) {
  for (Layer layer : chain) {
    layer.input = network.last();
    network.layers.push_back(std::move(layer));
  }
}

}  // namespace

Network body_of(Network network, int cut) {
  network.layers.resize(cut);
  return network;
}

Network head_of(const Network& network, int cut) {
  Network head{.name = network.name, .input = Shapes(network)[cut - 1]};
  append_chain(head, std::span(network.layers).subspan(cut));
  return head;
}

Network join(Network body, const Network& head) {
  append_chain(body, head.layers);
  return body;
}

}  // namespace cosen
