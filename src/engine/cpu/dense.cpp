/// Fully connected layers, as oneDNN's matrix products.
#include "engine/cpu/kernel.h"

namespace cosen::cpu {
namespace {

/// Rows in a product: enough to pay for reading the weights.
constexpr int chunk_images = 64;

/// `c = a b + keep * c` for packed row-major matrices, each operand as it is ('N') or transposed
/// ('T').
void multiply(char a_form, char b_form, dnnl_dim_t rows, dnnl_dim_t columns, dnnl_dim_t depth,
              const float* a, const float* b, float keep, float* c) {
  dnnl::error::wrap_c_api(
      dnnl_sgemm(a_form, b_form, rows, columns, depth, 1, a, a_form == 'N' ? depth : rows, b,
                 b_form == 'N' ? columns : depth, keep, c, columns),
      "a dense layer's product failed");
}

class DenseKernel final : public Kernel {
 public:
  explicit DenseKernel(const Site& site)
      : inputs_(static_cast<dnnl_dim_t>(site.input.size())), outputs_(site.output.channels) {
    // Feature maps have their channels innermost, so the weights must too.
    const Dimensions dimensions{outputs_, site.input.channels, site.input.height, site.input.width};
    weight_ = &site.parameters.weight(dimensions, make_layout(dimensions, Order::ohwi));
  }

  int chunk_size() const override { return chunk_images; }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    multiply('N', 'T', chunk.count, outputs_, inputs_, input, weight_->values.data(), 0, output);
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    multiply('T', 'N', outputs_, inputs_, chunk.count, output_gradient, input, 1,
             weight_->gradient(chunk.lane().index));
    if (!input_gradient) return;
    multiply('N', 'N', chunk.count, inputs_, outputs_, output_gradient, weight_->values.data(), 0,
             input_gradient);
  }

 private:
  dnnl_dim_t inputs_;
  dnnl_dim_t outputs_;
  Parameter* weight_ = nullptr;
};

}  // namespace

std::unique_ptr<Kernel> make_dense(const Site& site) { return std::make_unique<DenseKernel>(site); }

}  // namespace cosen::cpu
