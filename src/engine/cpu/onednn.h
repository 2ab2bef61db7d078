/// The little of oneDNN that several kernels share, and all that differs between versions 2 and 3.
#pragma once

#include <oneapi/dnnl/dnnl.hpp>

namespace cosen::cpu {

/// The dimensions of a tensor and the order of its floats in memory.
using Layout = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;

inline Layout make_layout(const dnnl::memory::dims& dimensions, Order order) {
  return {dimensions, dnnl::memory::data_type::f32, order};
}

/// With any padding.
inline std::size_t floats_in(const Layout& layout) { return layout.get_size() / sizeof(float); }

inline const dnnl::engine& onednn_engine() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

inline dnnl::stream& onednn_stream() {
  thread_local dnnl::stream stream(onednn_engine());
  return stream;
}

/// oneDNN has no read-only memory objects, but leaves a primitive's inputs alone.
inline dnnl::memory wrap(const Layout& layout, const float* data) {
  return {layout, onednn_engine(), const_cast<float*>(data)};
}

/// Copies a tensor from one layout to another.
inline void reorder(const Layout& from, const float* source, const Layout& to, float* target) {
  dnnl::memory in = wrap(from, source);
  dnnl::memory out = wrap(to, target);
  dnnl::reorder(in, out).execute(onednn_stream(), in, out);
}

/// `c = a b + keep * c` for packed row-major matrices, each operand as it is ('N') or transposed
/// ('T').
inline void multiply(char a_form, char b_form, dnnl_dim_t rows, dnnl_dim_t columns,
                     dnnl_dim_t depth, const float* a, const float* b, float keep, float* c) {
  dnnl::error::wrap_c_api(
      dnnl_sgemm(a_form, b_form, rows, columns, depth, 1, a, a_form == 'N' ? depth : rows, b,
                 b_form == 'N' ? columns : depth, keep, c, columns),
      "a matrix product failed");
}

/// Describes a convolution pass whose scratch space the caller provides, so that threads can run
/// it side by side. `hint` is the forward pass's description, for the backward passes.
template <typename Pass, typename... Arguments, typename... Hint>
Pass::primitive_desc describe(const std::tuple<Arguments...>& arguments, const Hint&... hint) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return std::apply(
      [&](const auto&... each) -> Pass::primitive_desc {
#if DNNL_VERSION_MAJOR >= 3
        return {onednn_engine(), each..., hint..., attributes};
#else
        return {typename Pass::desc(each...), attributes, onednn_engine(), hint...};
#endif
      },
      arguments);
}

}  // namespace cosen::cpu
