/// Runs cosen's networks on arrays from Python, for the tests that compare them with PyTorch.
///
///     reference_probe download NETWORK
///     reference_probe logits WEIGHTS INPUT OUTPUT
///     reference_probe start NETWORK INPUT OUTPUT
///     reference_probe train MODEL INPUT OUTPUT
///
/// INPUT and OUTPUT are safetensors files. INPUT has 8-bit "images" [count, height, width,
/// channels] and, for training, one-hot "targets" [count, classes] and settings in its metadata.
#include <iostream>

#include "core/fail.h"
#include "core/files.h"
#include "engine/engine.h"
#include "model/model_file.h"
#include "model/pretrained.h"
#include "nn/catalogue.h"
#include "train/recipe.h"

namespace cosen {
namespace {

struct Input {
  MappedFile file;
  Safetensors content = parse_safetensors(file.bytes(), "INPUT");

  const std::string& setting(const std::string& name) const { return content.metadata.at(name); }

  ImageBatch images() const {
    const StoredTensor& tensor = content.tensors.at("images");
    const std::vector<int> sizes(tensor.dimensions.begin(), tensor.dimensions.end());
    ImageBatch batch{{sizes[1], sizes[2], sizes[3]}};
    for (std::size_t at = 0; at < tensor.bytes.size(); at += batch.shape.size()) {
      batch.images.push_back(reinterpret_cast<const std::uint8_t*>(&tensor.bytes[at]));
    }
    return batch;
  }

  Rows targets() const {
    const Tensor tensor = to_weights(content).at("targets");
    return Rows::Map(tensor.values.data(), tensor.dimensions[0], tensor.dimensions[1]);
  }
};

Tensor to_tensor(const Rows& rows) {
  return {{rows.rows(), rows.cols()}, {rows.data(), rows.data() + rows.size()}};
}

/// Takes timm's weights in as `--weights` does, and puts their own last layer back.
Weights logits(const std::string& path, const Input& input) {
  StartingPoint start = open_weights(path);
  Weights weights = adopt(start.network, std::move(start.weights), 0);
  const MappedFile file(path);
  Safetensors last_layer = parse_safetensors(file.bytes(), path);
  std::erase_if(last_layer.tensors, [&](const auto& entry) {
    return !entry.first.starts_with(start.network.layers.back().name + '.');
  });
  for (const auto& [name, tensor] : to_weights(last_layer)) weights.at(name) = tensor;
  return {{"logits", to_tensor(Engine(start.network, weights).infer(input.images()).outputs)}};
}

Classifier untrained(const std::string& network, const Input& input) {
  const auto classes = static_cast<int>(input.targets().cols());
  Classifier classifier;
  classifier.preprocessing.shape = input.images().shape;
  classifier.network = make_network(network, classifier.preprocessing.shape, classes);
  classifier.weights = initial_weights(classifier.network, 0);
  for (int label = 0; label < classes; ++label) {
    classifier.class_names.push_back(std::to_string(label));
    classifier.training_counts.push_back(1);
  }
  const Goal goal = make_goal({}, classifier.class_names, classifier.training_counts);
  classifier.decider = make_decider(goal, Rule::argmax, Vector::Zero(classes), {});
  return classifier;
}

/// One pass with cross-entropy. Gives the final weights, and each step's loss as "losses".
Weights train(const Classifier& start, const Input& input) {
  const Optimiser optimiser{optimiser_named(input.setting("optimiser")),
                            std::stof(input.setting("weight_decay")),
                            std::stof(input.setting("head_rate"))};
  Engine engine(start.network, start.weights, Learning{optimiser});
  const ImageBatch all = input.images();
  const Rows all_targets = input.targets();
  const int size = std::stoi(input.setting("batch_size"));

  Rows losses(all_targets.rows() / size, 1);
  for (int step = 0; step < losses.rows(); ++step) {
    const auto first = all.images.begin() + step * size;
    const Rows targets = all_targets.middleRows(step * size, size);
    Rows softmax = engine.forward(ImageBatch{all.shape, {first, first + size}}).array().exp();
    for (auto row : softmax.rowwise()) row /= row.sum();
    losses(step, 0) = -(targets.array() * softmax.array().log()).sum() / size;
    engine.backward((softmax - targets) / size);
    engine.update(std::stof(input.setting("learning_rate")));
  }
  Weights result = engine.weights();
  result["losses"] = to_tensor(losses);
  return result;
}

void run(const std::vector<std::string>& arguments) {
  const std::string& command = arguments.at(1);
  const std::string& subject = arguments.at(2);
  if (command == "download") {
    pretrained_weights(subject, {});
    return;
  }
  const Input input{MappedFile(arguments.at(3))};
  const std::string& output = arguments.at(4);
  if (command == "start") {
    save_classifier(untrained(subject, input), output);
  } else if (command == "logits") {
    write_atomically(output, serialise(to_safetensors(logits(subject, input))));
  } else if (command == "train") {
    write_atomically(output, serialise(to_safetensors(train(load_classifier(subject), input))));
  } else {
    fail("no command is named {}", command);
  }
}

}  // namespace
}  // namespace cosen

int main(int count, char** arguments) {
  try {
    cosen::run({arguments, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
