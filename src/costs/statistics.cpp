#include "costs/statistics.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/fail.h"

namespace cosen {
namespace {

/// The chance left on each side of a 95% interval.
constexpr double tail = 0.025;

double square(double value) { return value * value; }

}  // namespace

Estimate proportion(double share, double trials, int comparisons) {
  share = std::clamp(share, 0.0, 1.0);
  const double z = quantile(boost::math::normal(), 1 - tail / comparisons);
  const double pull = z * z / trials;
  const double centre = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {share, std::clamp(centre - reach, 0.0, share), std::clamp(centre + reach, share, 1.0)};
}

Estimate weighted_mean(std::span<const Estimate> parts, std::span<const double> weights) {
  double total = 0;
  double sum = 0;
  double below = 0;
  double above = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    total += weight;
    sum += weight * parts[i].value;
    below += square(weight * (parts[i].value - parts[i].low));
    above += square(weight * (parts[i].high - parts[i].value));
  }
  return {sum / total, (sum - std::sqrt(below)) / total, (sum + std::sqrt(above)) / total};
}

double binomial_at_most(int events, int trials, double chance) {
  return events >= trials ? 1 : cdf(boost::math::binomial(trials, chance), events);
}

Mean mean_over_runs(std::span<const double> values) {
  if (values.empty()) fail("A mean needs at least one run.");
  const auto runs = static_cast<int>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / runs;
  if (runs == 1) return {{mean, mean, mean}, runs};
  double scatter = 0;
  for (const double value : values) scatter += square(value - mean);
  const double reach = quantile(boost::math::students_t(runs - 1), 1 - tail) *
                       std::sqrt(scatter / (runs - 1) / runs);
  return {{mean, mean - reach, mean + reach}, runs};
}

Mean paired_difference(std::span<const double> values, std::span<const double> baseline) {
  if (values.size() != baseline.size()) {
    fail("{} runs cannot be paired with {}.", values.size(), baseline.size());
  }
  std::vector<double> differences(values.size());
  std::ranges::transform(values, baseline, differences.begin(), std::minus());
  return mean_over_runs(differences);
}

}  // namespace cosen
