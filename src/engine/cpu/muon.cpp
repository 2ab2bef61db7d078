#include "engine/cpu/muon.h"

#include <array>

#include "core/matrix.h"

namespace cosen::cpu {
namespace {

/// A round maps each singular value s to s (a + b s^2 + c s^4). Four bring those from a hundredth
/// of the largest on to within a third of 1.
constexpr std::array polynomial{3.4445F, -4.7750F, 2.0315F};
constexpr int newton_schulz_rounds = 4;

/// Each operand is taken as it is ('N') or transposed ('T').
Rows product(const Rows& a, const Rows& b, char a_form = 'N', char b_form = 'N') {
  Rows result(a_form == 'N' ? a.rows() : a.cols(), b_form == 'N' ? b.cols() : b.rows());
  multiply(a_form, b_form, result.rows(), result.cols(), a_form == 'N' ? a.cols() : a.rows(),
           a.data(), b.data(), 0, result.data());
  return result;
}

/// About `gram` to the power of -1/2, up to a factor.
Rows inverse_root(Rows gram) {
  const auto [a, b, c] = polynomial;
  gram.normalize();
  Rows root;
  for (int round = 1; round <= newton_schulz_rounds; ++round) {
    Rows factor = c * product(gram, gram) + b * gram;
    factor.diagonal().array() += a;
    root = round == 1 ? factor : product(factor, root);
    if (round < newton_schulz_rounds) gram = product(product(factor, gram), factor);
  }
  return root;
}

/// With the same singular vectors, nearly equal singular values, and a norm of 1. The rounds work
/// on the square of the shorter side, which for 3x3 filters is a third of the usual arithmetic.
Rows orthogonalised(Rows matrix) {
  matrix.normalize();
  matrix = matrix.rows() <= matrix.cols()
               ? product(inverse_root(product(matrix, matrix, 'N', 'T')), matrix)
               : product(matrix, inverse_root(product(matrix, matrix, 'T', 'N')));
  matrix.normalize();
  return matrix;
}

}  // namespace

void muon_step(Parameter& filters, float angle) {
  const auto size = static_cast<Eigen::Index>(filters.values.size());
  auto values = Eigen::VectorXf::Map(filters.values.data(), size);
  auto velocity = Eigen::VectorXf::Map(filters.first_moment.data(), size);
  auto direction = Eigen::VectorXf::Map(filters.gradient(0), size);
  velocity = Optimiser::momentum * velocity + direction;
  direction += Optimiser::momentum * velocity;

  Rows by_filter(filters.dimensions[0], floats_in(filters.plain) / filters.dimensions[0]);
  reorder(filters.layout, direction.data(), filters.plain, by_filter.data());
  by_filter = orthogonalised(std::move(by_filter));
  reorder(filters.plain, by_filter.data(), filters.layout, direction.data());

  const float length = values.norm();
  values -= angle * length * direction;
  if (length > 0) values *= length / values.norm();
  direction.setZero();
}

}  // namespace cosen::cpu
