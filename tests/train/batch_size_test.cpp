#include "train/batch_size.h"

#include "core/parallel.h"
#include "nn/catalogue.h"
#include "support/scratch.h"

namespace cosen {
namespace {

/// ResNet-18 keeps the first convolution's 64 maps of each picture for the backward pass. At 1,024
/// pixels those alone take 67 MB.
class BatchSize : public testing::Test {
 protected:
  BatchSize() {
    task.classes = {"a", "b"};
    task.data.labels.resize(1000);
    task.data.parts.assign(1000, Part::train);
    task.plan.network = make_network("resnet18", {1024, 1024, 3}, 2);
    task.plan.recipe = make_recipe(Start::scratch, 1000, 1, {.batch_size = 64});
  }

  int fitted(const PlanOptions& stated, double available) {
    const Monitor monitor{.warn = [&](std::string_view line) { warning = line; }};
    fit_batch_size(task, stated, available, alone(), monitor);
    return task.plan.recipe.batch_size;
  }

  ThreadLimit threads{1};
  Task task;
  std::string warning;
};

TEST_F(BatchSize, IsKeptIfItFits) {
  EXPECT_EQ(fitted({}, 1e12), 64);
  EXPECT_EQ(warning, "");
}

TEST_F(BatchSize, IsLoweredToFitWithAWarning) {
  const int size = fitted({}, 4e9);
  EXPECT_GE(size, 2);
  EXPECT_LT(size * 67e6, 4e9);
  EXPECT_THAT(warning, testing::HasSubstr("4.0 GB are available"));
}

TEST_F(BatchSize, ALoweredOneGetsTheOptimiserAndRateThatStatingItWould) {
  const auto optimiser_in = [&](double available, PlanOptions options) {
    options.model = "compact";
    options.image_size = 512;
    task.plan = make_plan({{512, 512, false}, 1000, 1000, 2}, options, {});
    options.batch_size = fitted(options, available);
    const Plan stated = make_plan({{512, 512, false}, 1000, 1000, 2}, options, {});
    EXPECT_EQ(name_of(task.plan.recipe.optimiser), name_of(stated.recipe.optimiser));
    EXPECT_EQ(task.plan.recipe.learning_rate, stated.recipe.learning_rate);
    return name_of(task.plan.recipe.optimiser);
  };
  EXPECT_EQ(optimiser_in(1e12, {}), "muon");
  EXPECT_EQ(optimiser_in(2e9, {}), "sgd");
  EXPECT_THAT(warning, testing::HasSubstr("the optimiser is sgd"));
  EXPECT_EQ(optimiser_in(2e9, {.optimiser = "muon"}), "muon");
}

TEST_F(BatchSize, ThreadsThatShareALayerShareItsGradient) {
  // A gradient for each thread would take 64 times 45 MB.
  const ThreadLimit many(64);
  task.plan.network = make_network("resnet18", {32, 32, 3}, 2);
  EXPECT_EQ(fitted({.batch_size = 64}, 2e9), 64);
}

TEST_F(BatchSize, AStatedOneIsRefusedWithOneThatFits) {
  EXPECT_THAT([&] { fitted({.batch_size = 64}, 4e9); },
              fails_with("--batch-size 64 needs", "Use --batch-size"));
}

TEST_F(BatchSize, IfNoneFitsTheErrorSaysWhatToChange) {
  EXPECT_THAT([&] { fitted({}, 1e8); }, fails_with("100 MB are available", "--image-size"));
  task.plan.start = Start::head;
  EXPECT_THAT([&] { fitted({}, 1e8); }, fails_with("--image-size"));
}

}  // namespace
}  // namespace cosen
