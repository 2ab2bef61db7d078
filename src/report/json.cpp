#include "cosen/json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "report/class_rows.h"

namespace cosen {
namespace {

using Json = nlohmann::ordered_json;

/// About 15 MB of cost matrices: every one of 200 epochs at 100 classes.
constexpr std::size_t most_cost_entries = 2'000'000;

std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Indents as usual, but keeps a list of plain values on one line, so that a matrix has a line for
/// each row instead of one for each number.
void lay_out(const Json& json, const std::string& indent,  // NOLINT(misc-no-recursion): a tree
             std::string& text) {
  const bool is_list = json.is_array();
  if (!json.is_structured() || json.empty() || (is_list && !json.front().is_structured())) {
    text += compact(json);
    return;
  }
  const std::string deeper = indent + "  ";
  text += is_list ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += (item == json.begin() ? "\n" : ",\n") + deeper;
    if (!is_list) text += json_string(item.key()) + ": ";
    lay_out(*item, deeper, text);
  }
  text += '\n' + indent + (is_list ? ']' : '}');
}

std::string document(const Json& json) {
  std::string text;
  lay_out(json, "", text);
  return text + '\n';
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename Items>
Json list_of(const Items& items, const auto& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

/// Adds `name` as a plain number, which is what scripts want, and `name_interval` beside it.
void add(Json& json, const std::string& name, const std::optional<Estimate>& estimate) {
  json[name] = estimate ? Json(estimate->value) : Json();
  json[name + "_interval"] = estimate ? Json::array({estimate->low, estimate->high}) : Json();
}

/// Four significant digits, which halves the size of a matrix.
double rounded(float value) {
  if (!std::isnormal(value)) return value;
  const double scale = std::pow(10.0, 3 - std::floor(std::log10(std::abs(value))));
  return std::round(value * scale) / scale;
}

Json matrix_json(std::span<const float> values, std::size_t classes) {
  Json rows;
  for (std::size_t start = 0; start < values.size(); start += classes) {
    rows.push_back(list_of(values.subspan(start, classes), rounded));
  }
  return rows;
}

Json class_json(const ClassMetrics& metrics) {
  Json json = {{"name", metrics.name}, {"in_model", metrics.in_model}, {"images", metrics.images}};
  add(json, "recall", metrics.recall);
  add(json, "precision", metrics.precision);
  return json;
}

Json floor_json(const FloorMetrics& floor) {
  Json json = {{"class", floor.name}, {"asked", floor.asked}, {"confidence", floor.confidence}};
  add(json, "recall", floor.achieved);
  return json;
}

Json trade_json(const TradeCurve& trade) {
  return {
      {"class", trade.name},
      {"chosen", {{"recall", trade.chosen.recall}, {"false_alarms", trade.chosen.false_alarms}}},
      {"recall", list_of(trade.points, std::mem_fn(&TradePoint::recall))},
      {"false_alarms", list_of(trade.points, std::mem_fn(&TradePoint::false_alarms))}};
}

Json bin_json(const CalibrationBin& bin) {
  return {{"confidence", bin.confidence},
          {"accuracy", bin.accuracy},
          {"share", bin.share},
          {"images", bin.images}};
}

/// The figures that hold for all classes together.
Json overall_json(const Metrics& metrics) {
  Json json = {{"images", metrics.images}, {"headline_name", metrics.headline.name}};
  add(json, "headline", metrics.headline.estimate);
  add(json, "balanced_accuracy", metrics.balanced_accuracy);
  add(json, "worst_recall", metrics.worst_recall);
  add(json, "accuracy", metrics.accuracy);
  add(json, "macro_precision", metrics.macro_precision);
  add(json, "macro_f1", metrics.macro_f1);
  add(json, "g_mean", metrics.g_mean);
  add(json, "auc", metrics.auc);
  add(json, "expected_cost", metrics.expected_cost);
  json["calibration_error"] = metrics.calibration.error;
  return json;
}

Json details_json(const Metrics& metrics) {
  Json review = {{"unsure", metrics.review.unsure},
                 {"mistakes", metrics.review.mistakes},
                 {"unsure_mistakes", metrics.review.unsure_mistakes}};
  add(review, "headline_after", metrics.review.headline_after);
  return {{"floors", list_of(metrics.floors, floor_json)},
          {"review", review},
          {"calibration",
           {{"shares", metrics.calibration.shares},
            {"bins", list_of(metrics.calibration.bins, bin_json)}}},
          {"trades", list_of(metrics.trades, trade_json)},
          {"confusion", metrics.confusion}};
}

/// Past `most_cost_entries`, whole matrices are kept for evenly spaced epochs that end in the last.
Json epochs_json(std::span<const Epoch> epochs, std::size_t classes) {
  const std::size_t room = std::max<std::size_t>(most_cost_entries / (classes * classes), 1);
  const std::size_t stride = (epochs.size() + room - 1) / room;
  Json list = Json::array();
  for (std::size_t e = 0; e < epochs.size(); ++e) {
    const Epoch& epoch = epochs[e];
    Json json = {{"epoch", e + 1},
                 {"loss", epoch.loss},
                 {"learning_rate", epoch.learning_rate},
                 {"validation_score", or_null(epoch.score)},
                 {"validation_balanced_accuracy", or_null(epoch.balanced_accuracy)},
                 {"cost_diagonal", nullptr},
                 {"costs", nullptr}};
    for (std::size_t i = 0; i < epoch.costs.size(); i += classes + 1) {
      json["cost_diagonal"].push_back(rounded(epoch.costs[i]));
    }
    if ((epochs.size() - 1 - e) % stride == 0) json["costs"] = matrix_json(epoch.costs, classes);
    list.push_back(std::move(json));
  }
  return list;
}

Json validation_json(const std::optional<Metrics>& validation) {
  if (!validation) return nullptr;
  Json json = {
      {"note",
       "Costs and the decision rule were fitted to these images, so these figures flatter."}};
  json.update(overall_json(*validation));
  json["classes"] = list_of(validation->classes, class_json);
  return json;
}

/// The fields that results and comparisons share.
Json circumstances_json(const auto& outcome) {
  constexpr std::array sources = {"none", "test_set", "cross_validation", "untouched_slice"};
  Json settings = Json::object();
  for (const auto& [name, value] : outcome.provenance.settings) settings[name] = value;
  return {{"goal", outcome.goal},
          {"source", sources.at(std::to_underlying(outcome.source))},
          {"findings", outcome.findings},
          {"unreadable", outcome.unreadable},
          {"command", outcome.provenance.command},
          {"settings", settings},
          {"version", outcome.provenance.version}};
}

Json method_json(const ComparedMethod& method, std::span<const Measure> measures) {
  Json standings = Json::object();
  for (std::size_t m = 0; m < measures.size(); ++m) {
    const Standing& standing = method.standings[m];
    Json json = {{"values", standing.values}};
    add(json, "mean", standing.mean);
    add(json, "difference", standing.difference);
    json["within_noise"] = standing.difference ? Json(standing.within_noise) : Json();
    standings[measures[m].name] = json;
  }
  return {{"name", method.name},
          {"seconds", method.seconds},
          {"measures", standings},
          {"recall", method.recall}};
}

}  // namespace

std::string json_string(std::string_view text) { return compact(text); }

std::string to_json(const Results& results) {
  const auto if_measured = [&](Json fields) {
    if (results.source != Source::none) return fields;
    for (Json& field : fields) field = nullptr;
    return fields;
  };
  const std::optional<Training>& training = results.training;
  Json json = if_measured(overall_json(results.metrics));
  json.update(circumstances_json(results));
  if (training) {
    json.update({{"method", training->method},
                 {"network", training->network},
                 {"plan", training->plan},
                 {"images_trained", training->images_trained},
                 {"seconds", training->seconds}});
  }
  json["classes"] = list_of(class_rows(results), [](const ClassRow& row) {
    Json fields = class_json(row);
    fields["training_images"] = or_null(row.training_images);
    return fields;
  });
  json.update(if_measured(details_json(results.metrics)));
  json["separability"] = matrix_json(results.exhibits.separability, results.classes.size());
  if (training) {
    json["validation"] = validation_json(training->validation);
    json["epochs"] = epochs_json(training->epochs, results.classes.size());
  }
  return document(json);
}

std::string to_json(const Comparison& comparison) {
  Json json = circumstances_json(comparison);
  json.update({{"images", comparison.images},
               {"seeds", comparison.seeds},
               {"classes", comparison.classes},
               {"training_images", comparison.training_images},
               {"reference", comparison.methods.at(comparison.reference).name}});
  json["methods"] = list_of(comparison.methods, [&](const ComparedMethod& method) {
    return method_json(method, comparison.measures);
  });
  return document(json);
}

std::string to_json(const Inspection& inspection) {
  const auto counts = [](const Inspection::Class& row) -> Json {
    return {{"name", row.name},
            {"train", row.train},
            {"validation", row.validation},
            {"test", row.test}};
  };
  const auto size = [](const Inspection::Size& row) -> Json {
    return {{"width", row.width}, {"height", row.height}, {"images", row.images}};
  };
  const auto unreadable = [](const Inspection::Unreadable& file) -> Json {
    return {{"name", file.name}, {"reason", file.reason}};
  };
  const auto copies = [](const Inspection::Copies& files) -> Json {
    return {{"names", files.names}, {"labels", files.labels}};
  };
  const auto leak = [](const Inspection::Leak& file) -> Json {
    return {{"name", file.name}, {"held_out", file.held_out}, {"copy", file.copy}};
  };
  return document({{"classes", list_of(inspection.classes, counts)},
                   {"imbalance", inspection.imbalance},
                   {"sizes", list_of(inspection.sizes, size)},
                   {"unreadable", list_of(inspection.unreadable, unreadable)},
                   {"duplicates", list_of(inspection.duplicates, copies)},
                   {"conflicts", list_of(inspection.conflicts, copies)},
                   {"leaks", list_of(inspection.leaks, leak)},
                   {"empty_classes", inspection.empty_classes},
                   {"untrained_classes", inspection.untrained_classes},
                   {"missing_from_validation", inspection.missing_from_validation},
                   {"missing_from_test", inspection.missing_from_test},
                   {"too_small", inspection.too_small},
                   {"named_alike", inspection.named_alike},
                   {"findings", inspection.findings}});
}

}  // namespace cosen
