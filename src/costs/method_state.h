/// What a method has learned so far, in a form that any file can hold.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/matrix.h"

namespace cosen {

/// Finite numbers by name. Matrices are laid out row by row.
using MethodState = std::map<std::string, std::vector<double>>;

/// The members of an object that change as it trains. Each keeps its size for life.
class StateMembers {
 public:
  using Member = std::variant<Matrix*, Vector*, Rows*, double*, int*, bool*>;

  void add(const std::string& name, Member member) { members_.emplace(name, member); }

  MethodState read() const;

  /// Throws, and changes nothing, unless `state` has the members' names and sizes, and values that
  /// they can hold.
  void write(const MethodState& state);

 private:
  std::map<std::string, Member> members_;
};

}  // namespace cosen
