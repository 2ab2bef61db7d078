#include "costs/methods/table.h"

#include <array>
#include <cmath>

#include "core/fail.h"
#include "core/names.h"

namespace cosen {
namespace {

/// How a method's outputs become answers unless `--rule` says otherwise.
enum class Ending {
  fitted,
  /// Argmax: the method takes a cost matrix in during training.
  argmax,
  /// Argmax, but the Bayes rule under a cost matrix or stated shares, which training ignores.
  textbook,
};

enum class Losses { any, its_own };

struct MethodRow {
  std::string_view name;
  std::unique_ptr<Method> (*make)(const MethodSetup&);
  Ending ending;
  Losses losses;
};

std::unique_ptr<Method> make_plain(const MethodSetup& setup) {
  return std::make_unique<Method>(setup);
}

constexpr auto methods = std::to_array<MethodRow>({
    {"cosen", make_learner, Ending::fitted, Losses::any},
    {"cosen-paper", make_paper, Ending::argmax, Losses::any},
    {"fixed-h", make_fixed_shares, Ending::argmax, Losses::any},
    {"fixed-s", make_fixed_separability, Ending::argmax, Losses::any},
    {"fixed-r", make_fixed_confusion, Ending::argmax, Losses::any},
    {"ce", make_plain, Ending::textbook, Losses::any},
    {"logit-adjust", make_logit_adjust, Ending::textbook, Losses::any},
    {"sosr", make_sosr, Ending::argmax, Losses::its_own},
    {"mfe", make_mfe, Ending::textbook, Losses::its_own},
    {"msfe", make_msfe, Ending::textbook, Losses::its_own},
    {"weighted", make_weighted, Ending::textbook, Losses::any},
    {"focal", make_focal, Ending::textbook, Losses::its_own},
    {"ldam", make_ldam, Ending::textbook, Losses::its_own},
    {"oversample", make_oversample, Ending::textbook, Losses::any},
    {"undersample", make_undersample, Ending::textbook, Losses::any},
    {"smote", make_smote, Ending::textbook, Losses::any},
});

Rule choose_rule(const std::string& asked, Ending ending, const Goal& goal) {
  if (asked != "auto") return rule_named(asked, "--rule");
  if (ending == Ending::fitted) return Rule::fitted;
  const bool told_more = goal.objective == Objective::cost || goal.stated_shares.size() > 0;
  return ending == Ending::textbook && told_more ? Rule::bayes : Rule::argmax;
}

void check_range(std::string_view name, double value, double least, double most) {
  if (std::isnan(value) || value < least || value > most) {
    fail("The method's {} is {}, and must be from {} to {}.", name, value, least, most);
  }
}

void check_options(const MethodOptions& options, const MethodRow& row) {
  if (row.losses == Losses::its_own && options.loss != MethodOptions().loss) {
    fail("--method {} is a loss of its own. Leave out --loss {}.", row.name, options.loss);
  }
  check_range("step", options.step, 0, 1);
  check_range("decay", options.decay, 0, 1);
  check_range("margin", options.margin, 0, 100);
  check_range("separability mean", options.separability.mean, -100, 100);
  check_range("separability deviation", options.separability.deviation, 0.001, 100);
  check_range("confusion mean", options.confusion.mean, -100, 100);
  check_range("confusion deviation", options.confusion.deviation, 0.001, 100);
}

}  // namespace

std::vector<std::string> method_names() { return names_of(methods); }

std::unique_ptr<Method> make_method(const MethodOptions& options, std::span<const int> counts,
                                    const Goal& goal, Sampler sampler) {
  const MethodRow& row = find_row(methods, options.method, "method", "--method");
  check_options(options, row);
  const Rule rule = choose_rule(options.rule, row.ending, goal);
  return row.make({options, goal, {counts.begin(), counts.end()}, rule, sampler});
}

}  // namespace cosen
