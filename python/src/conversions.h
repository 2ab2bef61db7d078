/// Python's values as the library's, and back. The package has already put arguments in order.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <memory>

#include "bindings.h"
#include "cosen/cosen.h"
#include "keywords.h"

namespace cosen::python {

/// Paths and options come as bytes, since a file's name need not be text.
using GivenInputs =
    std::vector<std::variant<nb::bytes, nb::ndarray<nb::numpy, nb::ro, nb::c_contig>>>;
using GivenSettings = std::vector<std::pair<std::string, nb::bytes>>;
/// Inputs, labels and groups.
using GivenSamples = std::tuple<GivenInputs, std::vector<std::string>, std::vector<std::string>>;
/// A path or the training samples, then any validation and test samples.
using GivenData = std::tuple<std::variant<nb::bytes, GivenSamples>, std::optional<GivenSamples>,
                             std::optional<GivenSamples>>;

std::string to_string(const nb::bytes& bytes);

/// What these two return points into the arrays of `given`.
std::vector<Input> to_inputs(const GivenInputs& given);
Data to_data(const GivenData& given);

template <typename Options>
Options to_options(const GivenSettings& given) {
  cli::Settings settings;
  for (const auto& [name, value] : given) settings.emplace_back(name, to_string(value));
  return cli::options_from<Options>(settings);
}

/// For a verb that writes a report, which names `call` as the way to repeat it.
template <typename Options>
Options to_options(const GivenSettings& given, const std::string& call, bool save) {
  auto options = to_options<Options>(given);
  if (!save && !options.output.out.empty()) {
    throw nb::type_error("out says where to save, and save=False not to. Give one.");
  }
  options.output.command = call;
  options.output.save = save;
  return options;
}

/// An outcome as JSON, as text and as a web page.
using Rendered = std::tuple<std::string, std::string, std::string>;

template <typename Outcome>
Rendered render(const Outcome& outcome) {
  return {to_json(outcome), to_text(outcome), to_html(outcome)};
}

template <typename Number, std::size_t Axes>
using Array = nb::ndarray<nb::numpy, Number, nb::ndim<Axes>>;
using Table = Array<float, 2>;

/// Hands `values` to NumPy without a copy: as a list, or as rows of `width`.
template <std::size_t Axes = 1, typename Number>
Array<Number, Axes> to_array(std::vector<Number> values, std::size_t width = 1) {
  using Values = std::vector<Number>;
  auto owned = std::make_unique<Values>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* p) noexcept { delete static_cast<Values*>(p); });
  Values& kept = *owned.release();
  const std::array shape{kept.size() / width, width};
  return {kept.data(), Axes, shape.data(), owner};
}

}  // namespace cosen::python
