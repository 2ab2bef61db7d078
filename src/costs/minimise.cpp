#include "costs/minimise.h"

#include <lbfgs.h>

#include <limits>
#include <memory>

namespace cosen {
namespace {

/// The fits here have settled to well within their sampling error by then.
constexpr int most_steps = 40;
constexpr double least_relative_gain = 1e-5;

struct Search {
  const Differentiable* function;
  Vector best;
  double least = std::numeric_limits<double>::infinity();
};

double evaluate(void* instance, const double* at, double* slope, int dimensions, double /*step*/) {
  Search& search = *static_cast<Search*>(instance);
  const Vector point = Vector::Map(at, dimensions);
  Vector gradient(dimensions);
  const double value = (*search.function)(point, gradient);
  Vector::Map(slope, dimensions) = gradient;
  if (value < search.least) {
    search.least = value;
    search.best = point;
  }
  return value;
}

}  // namespace

Vector minimise(const Differentiable& function, int dimensions) {
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.max_iterations = most_steps;
  settings.max_linesearch = 10;
  settings.past = 3;
  settings.delta = least_relative_gain;

  Search search{&function, Vector::Zero(dimensions)};
  const std::unique_ptr<double, decltype(&lbfgs_free)> point(lbfgs_malloc(dimensions), lbfgs_free);
  Vector::Map(point.get(), dimensions).setZero();
  // Whatever ends the search, be it the step limit or rounding, the best point so far is wanted.
  lbfgs(dimensions, point.get(), nullptr, evaluate, nullptr, &search, &settings);
  return search.best;
}

}  // namespace cosen
