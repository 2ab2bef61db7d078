/// Confidence intervals, all at 95%.
#pragma once

#include <span>

#include "cosen/metrics.h"

namespace cosen {

/// A share seen in `trials` trials, with Wilson's interval, which stays wide at 5 of 5. With
/// several `comparisons`, that many such intervals hold together.
Estimate proportion(double share, double trials, int comparisons = 1);

/// The weighted mean of independent estimates. Each side of its interval joins the same side of
/// theirs in quadrature, so lopsided intervals stay lopsided. Without `weights`, all count alike.
Estimate weighted_mean(std::span<const Estimate> parts, std::span<const double> weights = {});

/// The chance of at most `events` in `trials` independent trials.
double binomial_at_most(int events, int trials, double chance);

/// The mean of one figure over several runs.
struct Mean {
  /// With Student's interval. One run has none, and `low` and `high` then equal the value.
  Estimate estimate;
  int runs = 0;

  /// For a difference: whether chance alone could explain it, as it always could for one run.
  bool within_noise() const { return runs < 2 || (estimate.low <= 0 && estimate.high >= 0); }
};

Mean mean_over_runs(std::span<const double> values);

/// The mean of `values[i] - baseline[i]`, where each pair shares a seed.
Mean paired_difference(std::span<const double> values, std::span<const double> baseline);

}  // namespace cosen
