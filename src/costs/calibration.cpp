#include "costs/calibration.h"

#include <cmath>

#include "costs/minimise.h"
#include "costs/shares.h"

namespace cosen {
namespace {

/// An image weighs 1 / (its class's size + this). Large classes then count alike, as equal shares
/// ask, while one image of a tiny class cannot count as much as a whole large class.
constexpr double size_damping = 10;

/// The priors' standard deviations: how far from theory a trained network tends to be.
constexpr double log_scale_deviation = 0.5;
constexpr double tilt_deviation = 0.2;
constexpr double own_bias_deviation = 0.3;

/// The negative log posterior of the point (own biases..., log scale, tilt). The last two act on
/// every class, so they are in smaller units: like curvatures halve the steps that the search
/// takes.
class Posterior {
 public:
  Posterior(const Evidence& evidence, Vector shift, std::span<const int> training_counts)
      : evidence_(&evidence),
        classes_(static_cast<int>(shift.size())),
        unit_(1 / std::sqrt(2.0 * classes_)),
        shift_(std::move(shift)),
        rarity_(-unit_ * centred(log_training_shares(training_counts))),
        weights_(classes_),
        precisions_(classes_ + 2) {
    const std::vector<int> counts = count_labels(evidence.labels, classes_);
    Vector mass(classes_);
    for (ClassId label = 0; label < classes_; ++label) {
      weights_[label] = 1 / (counts[label] + size_damping);
      mass[label] = counts[label] * weights_[label];
    }
    log_mass_ = finite_log(mass);
    // Weighting multiplies the likelihood's noise by an image's weight, so the priors follow it.
    // Half of the noise in a class's own bias comes from the other classes' images.
    const double usual = weights_.dot(mass) / mass.sum();
    precisions_.head(classes_) = (weights_.array() + usual) / 2 / std::pow(own_bias_deviation, 2);
    precisions_[classes_] = usual / std::pow(log_scale_deviation / unit_, 2);
    precisions_[classes_ + 1] = usual / std::pow(tilt_deviation / unit_, 2);
  }

  Calibration at(const Vector& point) const {
    return {std::exp(unit_ * point[classes_]),
            shift_ + point[classes_ + 1] * rarity_ + point.head(classes_)};
  }

  double operator()(const Vector& point, Vector& gradient) const {
    const Calibration calibration = at(point);
    // The weighted images are still not of equal shares; `log_mass_` accounts for the rest.
    Rows slope =
        softmax(affine(evidence_->outputs, calibration.scale, calibration.bias + log_mass_));
    double value = 0;
    double by_scale = 0;
    Eigen::RowVectorXf by_bias = Eigen::RowVectorXf::Zero(classes_);
    for (Eigen::Index i = 0; i < slope.rows(); ++i) {
      const ClassId label = evidence_->labels[i];
      const auto weight = static_cast<float>(weights_[label]);
      value -= weight * std::log(static_cast<double>(slope(i, label)));
      slope(i, label) -= 1;
      by_bias += weight * slope.row(i);
      by_scale += weight * slope.row(i).dot(evidence_->outputs.row(i));
    }
    gradient.head(classes_) = by_bias.transpose().cast<double>();
    gradient[classes_] = by_scale * calibration.scale * unit_;
    gradient[classes_ + 1] = gradient.head(classes_).dot(rarity_);

    const Vector pull = precisions_.cwiseProduct(point);
    gradient += pull;
    return value + pull.dot(point) / 2;
  }

 private:
  const Evidence* evidence_;
  int classes_;
  double unit_;
  Vector shift_;
  Vector rarity_;
  Vector weights_;
  Vector precisions_;
  Vector log_mass_;
};

}  // namespace

Calibration calibrate(const Evidence& evidence, const Vector& shift,
                      std::span<const int> training_counts) {
  if (evidence.empty()) return {1, shift};
  const Posterior posterior(evidence, shift, training_counts);
  return posterior.at(minimise(std::cref(posterior), static_cast<int>(shift.size()) + 2));
}

}  // namespace cosen
