/// The sections that are made of curves: the trade, calibration and training.
#include <algorithm>
#include <cmath>
#include <optional>

#include "report/html/chart.h"
#include "report/html/sections.h"
#include "report/wording.h"

namespace cosen {
namespace {

using Scale = Axis::Scale;
using Style = Series::Style;

/// The last few images can cost more false alarms than all before, and would flatten the curve.
constexpr double highest_recall_drawn = 0.99;

View trade_point_view(const TradePoint& point) {
  return {{"recall", percent(point.recall)}, {"false_alarms", percent(point.false_alarms)}};
}

/// The first points of the curve to reach a few round recalls above the chosen one.
List alternatives_to_chosen(const TradeCurve& trade) {
  List alternatives;
  double reached = trade.chosen.recall;
  for (const double wanted : {0.8, 0.9, 0.95, highest_recall_drawn}) {
    const auto point = std::ranges::lower_bound(trade.points, wanted, {}, &TradePoint::recall);
    if (wanted <= reached || point == trade.points.end()) continue;
    alternatives.emplace_back(trade_point_view(*point));
    reached = point->recall;
  }
  return alternatives;
}

View trade_view(const TradeCurve& trade) {
  Series curve;
  for (const TradePoint& point : trade.points) {
    curve.points.push_back({point.false_alarms, point.recall});
    if (point.recall >= std::max(highest_recall_drawn, trade.chosen.recall)) break;
  }
  const Series chosen = {
      "As the model answers now", Style::ring, {{trade.chosen.false_alarms, trade.chosen.recall}}};
  return {{"name", trade.name},
          {"chosen", trade_point_view(trade.chosen)},
          {"alternatives", alternatives_to_chosen(trade)},
          {"chart", chart_view({"False alarms among other images", Scale::share},
                               {"Recall", Scale::share}, {curve, chosen})}};
}

Value epoch_chart(const Training& training, const Axis& axis, auto Epoch::* field) {
  Series line;
  for (std::size_t e = 0; e < training.epochs.size(); ++e) {
    line.points.push_back(
        {e + 1.0, std::optional<double>(training.epochs[e].*field).value_or(NAN)});
  }
  return chart_view({"Epoch", Scale::count}, axis, {line});
}

}  // namespace

Value trade_section(const Results& results) {
  if (results.source == Source::none || results.metrics.trades.empty()) return false;
  return View{{"curves", each(results.metrics.trades, trade_view)}};
}

Value calibration_section(const Results& results) {
  const CalibrationMetrics& calibration = results.metrics.calibration;
  if (results.source == Source::none || calibration.bins.empty()) return false;
  const Series ideal = {"Right as often as it claims", Style::guide, {{0, 0}, {1, 1}}};
  Series found = {"This model", Style::dots};
  Series shares = {.style = Style::dots};
  for (const CalibrationBin& bin : calibration.bins) {
    found.points.push_back({bin.confidence, bin.accuracy});
    shares.points.push_back({bin.confidence, bin.share});
  }
  const Axis confidence = {"Confidence", Scale::share};
  return View{{"error", percent(calibration.error)},
              {"shares", calibration.shares},
              {"review", unless_empty(review_outcome(results.metrics))},
              {"reliability",
               chart_view(confidence, {"How often it is right", Scale::share}, {ideal, found})},
              {"spread", chart_view(confidence, {"Share of images", Scale::share}, {shares})}};
}

Value training_section(const Results& results) {
  if (!results.training) return false;
  const Training& training = *results.training;
  const bool own_score = std::ranges::any_of(
      training.epochs, [](const Epoch& epoch) { return epoch.score != epoch.balanced_accuracy; });
  View view = {{"method", training.method},
               {"network", training.network},
               {"plan", training.plan},
               {"epochs", counted(training.epochs.size(), "epoch")},
               {"images", counted(training.images_trained, "image")},
               {"time", duration(training.seconds)},
               {"loss", epoch_chart(training, {"Loss"}, &Epoch::loss)},
               {"learning_rate", epoch_chart(training, {"Learning rate"}, &Epoch::learning_rate)},
               {"balanced", epoch_chart(training, {"Balanced accuracy", Scale::share},
                                        &Epoch::balanced_accuracy)},
               {"score", own_score ? epoch_chart(training, {"The goal's own score"}, &Epoch::score)
                                   : false}};
  if (training.validation) {
    const Headline& headline = training.validation->headline;
    view.emplace("validation",
                 View{{"name", headline.name},
                      {"value", figure(headline.estimate.value, headline.is_cost)},
                      {"images", counted(training.validation->images, "validation image")}});
  }
  return view;
}

}  // namespace cosen
