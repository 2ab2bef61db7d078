// An input is a whole file, or only a description, whose length may then change freely. Either way
// the checksum is set anew, since it would stop every change short of the code behind it.

#include "model/model_file.h"

#include "core/parallel.h"
#include "data/naming.h"
#include "fuzz/target.h"
#include "model/inference.h"
#include "model/samples.h"
#include "model/seal.h"

namespace cosen::fuzz {
namespace {

void predict(const Classifier& classifier) {
  constexpr std::size_t most_pixels = 64 * 64;  // Larger images only take longer.
  const Shape shape = classifier.preprocessing.shape;
  if (std::max(shape.pixels(), classifier.network.input.pixels()) > most_pixels) return;
  const ThreadLimit one_thread(1);
  const Scored scored = score({0}, infer_a_ramp(classifier), classifier.decider);
  const ClassId label = scored.answers.at(0).label;
  require(label >= 0 && label < std::ssize(classifier.class_names), "an answer is a class");
  classifier.decider.doubts(classifier.class_names);
}

}  // namespace

std::vector<std::string> seeds(const Scratch& /*scratch*/) {
  Classifier plain = sample_classifier();
  plain.network.layers = {{"fc", Dense{2}, Network::source}};
  plain.network.input = plain.preprocessing.shape = {2, 2, 1};
  plain.weights = initial_weights(plain.network, 1);
  plain.decider = make_decider({.counts = {9, 1}}, Rule::argmax, Vector::Zero(2), {});
  const std::string full = classifier_bytes(sample_classifier());
  return {classifier_bytes(plain), classifier_bytes(sample_vector_classifier()),
          parse_safetensors(full, "seed").metadata.at("cosen.classifier")};
}

void read(const std::string& input, const Scratch& /*scratch*/) {
  static const std::string sample = classifier_bytes(sample_classifier());
  const bool is_description = input.starts_with("{\"");
  Safetensors content = parse_safetensors(is_description ? sample : input, "input");
  if (is_description) content.metadata["cosen.classifier"] = as_text(input);
  seal(content);

  const Classifier classifier = parse_classifier(serialise(content), "input");
  require(accepts([&] { predict(classifier); }), "a model that loads can predict");
}

}  // namespace cosen::fuzz
