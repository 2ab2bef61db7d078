#include "train/head.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "data/split.h"

namespace cosen {
namespace {

/// Features are centred and scaled to this mean length, so that one recipe suits any network. With
/// more classes each has fewer of a batch's samples, and longer features make up for that.
float feature_length(int classes) {
  return std::clamp(1.5F * std::sqrt(static_cast<float>(classes)), 4.0F, 15.0F);
}

/// A head with its first weights.
struct Head {
  Network network;
  Weights weights;
};

Tensor to_tensor(const Eigen::RowVectorXf& values) {
  return {{values.size()}, {values.begin(), values.end()}};
}

/// `normalised = (features - mean) * scale`
struct Normalisation {
  Eigen::RowVectorXf mean;
  Eigen::RowVectorXf scale;

  Normalisation(const Rows& features, const Indices& training, float wanted_length) {
    const auto count = static_cast<float>(training.size());
    mean = Eigen::RowVectorXf::Zero(features.cols());
    Eigen::RowVectorXf variance = mean;
    for (const std::size_t row : training) mean += features.row(row) / count;
    for (const std::size_t row : training)
      variance += (features.row(row) - mean).cwiseAbs2() / count;
    // Adding the mean variance keeps a feature that hardly ever fires from being blown up.
    const Eigen::RowVectorXf damped = variance.array() + variance.mean() + BatchNorm::epsilon;
    const float length = std::sqrt(std::max(variance.cwiseQuotient(damped).sum(), 1.0F));
    scale = damped.cwiseSqrt().cwiseInverse() * wanted_length / length;
  }
};

/// A frozen batch norm that normalises, any hidden layers, and the network's last layer at zero.
Head make_head(const Network& network, const Normalisation& normalisation,
               const std::vector<HiddenLayer>& hidden) {
  const auto size = normalisation.mean.size();
  Head head{{.name = network.name, .input = {1, 1, static_cast<int>(size)}}};
  const auto add = [&](std::string_view kind, Operation operation, bool relu) {
    // The position makes the name differ from those of an earlier run's head.
    const std::string name =
        fmt::format("head.{}{}", kind, network.last() + head.network.last() + 1);
    head.network.layers.push_back({name, operation, head.network.last(), relu});
    return name;
  };

  const std::string norm = add("norm", BatchNorm{}, false);
  head.weights[norm + ".weight"] = to_tensor(normalisation.scale);
  head.weights[norm + ".bias"] = to_tensor(Eigen::RowVectorXf::Zero(size));
  head.weights[norm + ".running_mean"] = to_tensor(normalisation.mean);
  head.weights[norm + ".running_var"] = to_tensor(Eigen::RowVectorXf::Ones(size));
  for (const auto& [weight, bias] : hidden) {
    const std::string name = add("hidden", Dense{static_cast<int>(bias.size())}, true);
    head.weights[name + ".weight"] = {{weight.rows(), weight.cols()},
                                      {weight.data(), weight.data() + weight.size()}};
    head.weights[name + ".bias"] = to_tensor(bias);
  }
  const Layer& last = network.layers.back();
  head.network.layers.push_back({last.name, last.operation, head.network.last()});
  head.weights.merge(zero_weights(head.network));
  return head;
}

/// Makes the students of one fit, and owns the features that a method has added to.
class Classroom {
 public:
  Classroom(const Network& network, const Rows& features, const std::vector<ClassId>& labels,
            const Method& method, const Recipe& usual, std::uint64_t seed)
      : recipe(usual),
        network_(network),
        features_(features),
        labels_(labels),
        method_(method),
        seed_(seed) {}

  void enrol(Roles roles) {
    const int classes = std::get<Dense>(network_.layers.back().operation).outputs;
    const Normalisation normalisation(features_, roles.training, feature_length(classes));
    const Rows* features = &features_;
    std::vector<ClassId> labels = labels_;
    std::vector<HiddenLayer> hidden;
    if (method_.works_on_features()) {
      Random random = random_stream(seed_, "head", students.size());
      Rows own = features_(roles.training, Eigen::indexing::all);
      std::vector<ClassId> own_labels = select(labels_, roles.training);
      method_.add_samples(own, own_labels, random);
      const std::size_t real = roles.training.size();
      if (own_labels.size() > real) {
        append(enlarged_.emplace_back(features_), own.bottomRows(own_labels.size() - real));
        features = &enlarged_.back();
        for (const ClassId label : std::span(own_labels).subspan(real)) {
          roles.training.push_back(labels.size());
          labels.push_back(label);
        }
      }
      own = (own.rowwise() - normalisation.mean) * normalisation.scale.asDiagonal();
      hidden = method_.pretrain_hidden_layers(own, own_labels, random);
    }

    // The scale of pre-trained layers is unknown, and SGD's steps would depend on it.
    if (!hidden.empty() && !recipe.stated) {
      recipe = make_recipe(
          Start::head, roles.training.size(), HUGE_VAL,
          {.epochs = recipe.epochs, .batch_size = recipe.batch_size, .optimiser = "adamw"});
    }
    const Head head = make_head(network_, normalisation, hidden);
    head_network = head.network;
    const BatchMaker batch = batches_of(*features);
    students.push_back({Engine(head.network, head.weights, Learning{recipe.optimiser, 1, seed_}),
                        std::move(labels), batch,
                        [batch](auto samples, double, Random&) { return batch(samples); },
                        std::move(roles)});
  }

  std::vector<Student> students;
  Network head_network;
  Recipe recipe;

 private:
  const Network& network_;
  const Rows& features_;
  const std::vector<ClassId>& labels_;
  const Method& method_;
  std::uint64_t seed_;
  std::deque<Rows> enlarged_;
};

}  // namespace

TrainedHead train_head(const Network& network, const Rows& features,
                       const std::vector<ClassId>& labels, const Roles& roles, Method& method,
                       Course course, const Monitor& monitor) {
  Classroom classroom(network, features, labels, method, course.recipe, course.seed);
  classroom.enrol({roles.training, roles.held_out});
  for (const Indices& fold : roles.folds) classroom.enrol({without(roles.training, fold), fold});

  // Its epochs pass too quickly to be worth a line each.
  const Monitor quiet{.warn = monitor.warn, .progress = monitor.progress};
  course.recipe = classroom.recipe;
  return {classroom.head_network, run_epochs(classroom.students, method, course, quiet),
          course.recipe};
}

}  // namespace cosen
