#include "costs/method_state.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

#include "core/fail.h"

namespace cosen {
namespace {

template <typename Member>
auto numbers_in(Member* member) {
  if constexpr (std::is_arithmetic_v<Member>) {
    return std::span(member, 1);
  } else {
    return std::span(member->data(), member->size());
  }
}

template <typename Number>
void check_fit(const std::string& name, std::span<const double> saved, std::span<Number> numbers) {
  if (saved.size() != numbers.size()) {
    fail("The saved state has {} numbers in \"{}\", where {} are due. It is of another task.",
         saved.size(), name, numbers.size());
  }
  using Limits = std::numeric_limits<Number>;
  for (const double value : saved) {
    const bool in_range = value >= Limits::lowest() && value <= Limits::max();
    if (!in_range) fail("The saved state is damaged: \"{}\" holds {}.", name, value);
  }
}

template <typename Number>
void assign(std::span<const double> saved, std::span<Number> numbers) {
  std::ranges::transform(saved, numbers.begin(), [](double x) { return static_cast<Number>(x); });
}

}  // namespace

MethodState StateMembers::read() const {
  MethodState state;
  for (const auto& [name, member] : members_) {
    state[name] = std::visit(
        [](const auto* held) {
          const auto numbers = numbers_in(held);
          return std::vector<double>(numbers.begin(), numbers.end());
        },
        member);
  }
  return state;
}

void StateMembers::write(const MethodState& state) {
  using std::views::keys;
  if (!std::ranges::equal(keys(state), keys(members_))) {
    fail("The saved state holds {}, where {} are due. It is of another method.", keys(state),
         keys(members_));
  }
  for (const auto& [name, saved] : state) {
    std::visit([&](auto* held) { check_fit(name, saved, numbers_in(held)); }, members_.at(name));
  }
  for (const auto& [name, saved] : state) {
    std::visit([&](auto* held) { assign(saved, numbers_in(held)); }, members_.at(name));
  }
}

}  // namespace cosen
