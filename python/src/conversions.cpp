#include "conversions.h"

namespace cosen::python {
namespace {

using GivenArray = std::variant_alternative_t<1, GivenInputs::value_type>;

/// Tries each type that `ArrayView` can point to.
template <typename... Values>
void point_at(const GivenArray& array, std::variant<const Values*...>& values) {
  const auto try_as = [&]<typename Value>(Value) {
    if (array.dtype() != nb::dtype<Value>()) return false;
    values = static_cast<const Value*>(array.data());
    return true;
  };
  if (!(try_as(Values{}) || ...)) throw nb::type_error("the array's type is not one of cosen's");
}

ArrayView to_view(const GivenArray& array) {
  ArrayView view{.shape = {array.shape_ptr(), array.shape_ptr() + array.ndim()}};
  point_at(array, view.values);
  return view;
}

Samples to_samples(const GivenSamples& given) {
  const auto& [inputs, labels, groups] = given;
  return {to_inputs(inputs), labels, groups};
}

}  // namespace

std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::vector<Input> to_inputs(const GivenInputs& given) {
  std::vector<Input> inputs;
  for (const auto& input : given) {
    const auto* path = std::get_if<nb::bytes>(&input);
    inputs.push_back(path ? Input(to_string(*path)) : to_view(std::get<GivenArray>(input)));
  }
  return inputs;
}

Data to_data(const GivenData& given) {
  const auto& [main, val, test] = given;
  const auto* path = std::get_if<nb::bytes>(&main);
  Data data = path ? Data(to_string(*path)) : Data(to_samples(std::get<GivenSamples>(main)));
  if (val) data.val = to_samples(*val);
  if (test) data.test = to_samples(*test);
  return data;
}

}  // namespace cosen::python
