#include <array>

#include "core/files.h"
#include "model/model_file.h"
#include "model/samples.h"
#include "support/property.h"
#include "support/scratch.h"

namespace cosen {
namespace {

/// Text with what JSON has to escape, which is unlike any with another `number`.
std::string any_name(int number) {
  constexpr std::array<std::string_view, 9> pieces{"a", ".", "\"", "\\",     "\n",
                                                   " ", "é", "🐈", {"\0", 1}};
  std::string name;
  for (int left = any_whole(0, 4); left > 0; --left) name += any_of(pieces);
  return name + std::to_string(number);
}

/// Any layer may feed it, so a network has branches, and layers that nothing uses.
Layer any_layer(const Network& network) {
  const int input = network.last() - any_whole(0, any_whole(0, network.last() + 1));
  const int other = any_whole(Network::source, network.last());
  const bool may_add = other == input || Shapes(network)[other] == Shapes(network)[input];
  const int window = any_whole(1, 3);
  const std::array<Operation, 6> operations{
      Convolution{any_whole(1, 5), 2 * any_whole(0, 2) + 1, any_whole(1, 2), any_bool()},
      may_add ? BatchNorm{other} : BatchNorm{},
      Dense{any_whole(1, 5)},
      MaxPool{window, any_whole(1, 2), window / 2},
      AveragePool{any_whole(1, 4)},
      Dropout{static_cast<float>(any_number(0, 0.9))}};
  const int kind = any_whole(0, operations.size() - 1);
  return {any_name(network.last()), operations.at(kind), input, kind < 3 && any_bool()};
}

Network any_network(Shape input, int classes) {
  Network network{any_name(0), input};
  for (float& mean : network.mean) mean = any_number(0, 1);
  for (float& deviation : network.deviation) deviation = any_number(0.1, 1);
  for (int left = any_whole(0, 6); left > 0; --left) network.layers.push_back(any_layer(network));
  network.layers.push_back({"last", Dense{classes}, network.last()});
  return network;
}

Decider any_decider(const std::vector<int>& counts) {
  const int classes = static_cast<int>(counts.size());
  Goal goal{.objective = static_cast<Objective>(any_whole(0, static_cast<int>(Objective::cost))),
            .confidence = any_number(0.5, 0.99),
            .unsure = any_bool() ? any_number(0, 0.9) : 0,
            .counts = counts};
  if (goal.objective == Objective::cost) goal.costs = any_array<Matrix>(classes, classes, 0, 1e6);
  if (any_bool()) goal.floors = {{any_whole(0, classes - 1), any_number(0.01, 0.99)}};
  if (any_bool()) goal.stated_shares = Vector::Unit(classes, any_whole(0, classes - 1));
  Evidence evidence{.outputs = any_array<Rows>(any_whole(0, 6), classes, -9, 9)};
  evidence.labels.resize(evidence.outputs.rows());
  for (ClassId& label : evidence.labels) label = any_whole(0, classes - 1);
  return make_decider(goal, any_of(std::array{Rule::argmax, Rule::bayes, Rule::fitted}),
                      any_array<Vector>(classes, 1, -3, 3), evidence);
}

Preprocessing any_picture_preprocessing(int channels) {
  Preprocessing preprocessing{{any_whole(1, 9), any_whole(1, 9), any_bool() ? 1 : channels}};
  if (any_bool())
    preprocessing.crop = {any_whole(0, 99), any_whole(0, 99), any_whole(1, 99), any_whole(1, 99)};
  if (any_bool()) preprocessing.window = {any_number(-1e9, 0), any_number(0, 1e-9)};
  return preprocessing;
}

Classifier any_classifier() {
  const int classes = any_whole(2, 5);
  const bool of_vectors = any_whole(0, 3) == 0;
  const Shape input = of_vectors ? Shape{1, 1, any_whole(1, 20)}
                                 : Shape{any_whole(1, 9), any_whole(1, 9), any_bool() ? 1 : 3};
  Classifier classifier{.network = any_network(input, classes), .method = any_name(0)};
  classifier.preprocessing = of_vectors ? Preprocessing{.vector_length = input.channels}
                                        : any_picture_preprocessing(input.channels);
  classifier.weights = initial_weights(classifier.network, any_whole(0, 1000));
  for (ClassId label = 0; label < classes; ++label) {
    classifier.class_names.push_back(any_name(label));
    classifier.training_counts.push_back(any_whole(1, 1'000'000));
  }
  if (any_bool()) classifier.costs = any_array<Matrix>(classes, classes, 0, 1);
  classifier.decider = any_decider(classifier.training_counts);
  return classifier;
}

Rows probabilities_of_a_ramp(const Classifier& classifier) {
  return classifier.decider.probabilities(infer_a_ramp(classifier).outputs);
}

RC_GTEST_PROP(AnyModel, LoadsAsItWasSavedAndPredictsTheSame, ()) {
  const Scratch scratch;
  const Classifier saved = any_classifier();
  save_classifier(saved, scratch / "first");
  const Classifier loaded = load_classifier(scratch / "first");
  RC_ASSERT(loaded.network == saved.network && loaded.weights == saved.weights);
  RC_ASSERT(loaded.class_names == saved.class_names && loaded.preprocessing == saved.preprocessing);
  RC_ASSERT(probabilities_of_a_ramp(loaded).cwiseEqual(probabilities_of_a_ramp(saved)).all());

  save_classifier(loaded, scratch / "second");
  RC_ASSERT(MappedFile(scratch / "second").bytes() == MappedFile(scratch / "first").bytes());
}

RC_GTEST_PROP(AnyModel, IsRefusedWhenCutOrWithABitOfItsNumbersChanged, ()) {
  const Scratch scratch;
  save_classifier(any_classifier(), scratch / "model");
  std::string bytes(MappedFile(scratch / "model").bytes());
  const int last = static_cast<int>(bytes.size()) - 1;
  RC_ASSERT_THROWS_AS(load_classifier(scratch.write("cut", bytes.substr(0, any_whole(0, last)))),
                      Error);

  const int header_length =
      static_cast<std::uint8_t>(bytes[0]) + 256 * static_cast<std::uint8_t>(bytes[1]);
  bytes[any_whole(8 + header_length, last)] ^= static_cast<char>(1 << any_whole(0, 7));
  RC_ASSERT_THROWS_AS(load_classifier(scratch.write("changed", bytes)), Error);
}

}  // namespace
}  // namespace cosen
