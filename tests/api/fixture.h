#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "api/pictures.h"
#include "core/files.h"
#include "cosen/cosen.h"

namespace cosen {

/// Trains tiny networks on tiny pictures, with no download.
class ApiTest : public testing::Test {
 protected:
  ApiTest() {
    options.plan.epochs = 2;
    options.plan.batch_size = 16;
    options.output.save = false;
    options.threads = 1;
    evaluation.output.save = false;
    evaluation.threads = 1;
  }

  /// Two classes that are easy to tell apart.
  std::filesystem::path dark_and_light(const std::filesystem::path& folder, int dark, int light,
                                       unsigned seed = 0) const {
    return write_classes(scratch, folder, {{"dark", dark, 60}, {"light", light, 190}}, seed);
  }

  /// Two classes whose shades lie two standard deviations apart, so that at best 84% of each are
  /// told apart.
  std::filesystem::path overlapping(const std::filesystem::path& folder, int common, int rare,
                                    unsigned seed = 0) const {
    return write_classes(scratch, folder, {{"common", common, 100, 25}, {"rare", rare, 150, 25}},
                         seed);
  }

  std::filesystem::path saved(const Model& model, const std::string& name) const {
    model.save(scratch / name, true);
    return scratch / name;
  }

  /// From now on, trains only a head on the features of a network that has seen other pictures.
  void freeze() {
    TrainOptions plain = options;
    plain.data = {};
    plain.goal = {};
    plain.method = {.method = "ce"};
    plain.output = {.save = false};
    plain.plan = {.epochs = 2, .batch_size = 4};
    const auto pictures = write_classes(scratch, "earlier", {{"a", 20, 80}, {"b", 20, 170}}, 99);
    options.plan.weights = saved(train(pictures, plain).model, "earlier.safetensors");
    options.plan.freeze = "all";
  }

  std::vector<Prediction> predict(const Model& model, const std::filesystem::path& path) const {
    std::vector<Prediction> all;
    model.predict({&path, 1}, [&](const Prediction& one) { all.push_back(one); }, options.threads);
    return all;
  }

  Scratch scratch;
  TrainOptions options;
  EvaluateOptions evaluation;
};

enum class Body { from_scratch, frozen };

/// Runs each test on both ways of training.
class EitherBody : public ApiTest, public testing::WithParamInterface<Body> {
 protected:
  EitherBody() {
    if (GetParam() == Body::frozen) freeze();
  }
};

inline std::string body_name(const testing::TestParamInfo<Body>& info) {
  return info.param == Body::frozen ? "Frozen" : "FromScratch";
}

inline std::string content_of(const std::filesystem::path& file) {
  return std::string(MappedFile(file).bytes());
}

inline ClassMetrics class_named(const Results& results, const std::string& name) {
  const std::vector<ClassMetrics>& classes = results.metrics.classes;
  return classes.at(std::ranges::find(classes, name, &ClassMetrics::name) - classes.begin());
}

/// Throws if the class was not measured.
inline double recall_of(const Results& results, const std::string& name) {
  return class_named(results, name).recall.value().value;
}

/// Matches findings of which one holds `words`.
inline auto mention(const std::string& words) {
  return testing::Contains(testing::HasSubstr(words));
}

}  // namespace cosen
