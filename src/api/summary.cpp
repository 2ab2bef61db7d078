#include "api/summary.h"

#include <fmt/format.h>

#include "api/exhibits.h"
#include "core/parallel.h"
#include "cosen/cosen.h"

namespace cosen {

std::string_view version() { return COSEN_VERSION; }

Results summarise(const Classifier& classifier, const Dataset& data, const Inspection& inspection,
                  Source source, const Scored& scored, const OutputOptions& output) {
  const Decider& decider = classifier.decider;
  Results results{.goal = describe(decider.goal, classifier.class_names),
                  .classes = classifier.class_names,
                  .training_images = classifier.training_counts,
                  .source = source,
                  .findings = inspection.findings,
                  .unreadable = static_cast<int>(inspection.unreadable.size()),
                  .provenance = {output.command, {}, std::string(version())}};
  for (std::string& doubt : decider.doubts(classifier.class_names)) {
    results.findings.push_back(std::move(doubt));
  }
  if (source != Source::none) {
    results.metrics = measure(data, scored, decider.goal);
  }
  if (scored.inference.features.size() > 0) {
    const bool pictures = output.pictures && data.preprocessing.vector_length == 0;
    results.exhibits = make_exhibits(results, classifier, data, scored, pictures);
  }
  return results;
}

Provenance provenance_of(const Task& task, const TrainOptions& options,
                         const std::optional<Recipe>& head_recipe) {
  const Plan& plan = task.plan;
  const bool frozen = plan.start == Start::head;
  const Recipe recipe = frozen ? head_recipe.value_or(plan.recipe) : plan.recipe;
  const bool from_nothing =
      plan.start == Start::scratch || task.data.preprocessing.vector_length > 0;
  std::string weights = from_nothing ? "none" : "imagenet";
  if (names_a_file(options.plan.weights)) weights = options.plan.weights;
  Provenance provenance{
      options.output.command,
      {{"model", plan.network.name},
       {"weights", weights},
       {"image size", fmt::format("{} x {}", plan.network.input.width, plan.network.input.height)},
       {"augment", describe(task.augmentation)},
       {"epochs", fmt::format("{}{}", recipe.timed ? "at most " : "", recipe.epochs)},
       {"batch size", fmt::to_string(recipe.batch_size)},
       {"optimiser", name_of(recipe.optimiser)},
       {"learning rate", fmt::to_string(recipe.learning_rate)},
       {"weight decay", fmt::to_string(recipe.optimiser.weight_decay)},
       {"loss", options.method.loss},
       {"seed", fmt::to_string(options.seed)},
       {"threads", fmt::to_string(thread_count())}},
      std::string(version())};
  if (head_recipe && !frozen) {
    provenance.settings.emplace_back("head optimiser", name_of(head_recipe->optimiser));
    provenance.settings.emplace_back("head learning rate",
                                     fmt::to_string(head_recipe->learning_rate));
  }
  if (const int ranks = options.job ? options.job->ranks().count() : 1; ranks > 1) {
    provenance.settings.emplace_back("ranks", fmt::to_string(ranks));
  }
  return provenance;
}

}  // namespace cosen
