/// Fully connected layers. Those that learn use oneDNN's matrix products. The others give a row the
/// same outputs in any batch, as scikit-learn requires of a classifier.
#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

/// Rows in a product: enough to pay for reading the weights.
constexpr int chunk_images = 64;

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
    const float* weights = weight_->values.data();
    if (weight_->learned()) {
      multiply('N', 'T', chunk.count, outputs_, inputs_, input, weights, 0, output);
      return;
    }
    const DotProducts job{.rows = input,
                          .weights = weights,
                          .output = output,
                          .row_count = static_cast<std::size_t>(chunk.count),
                          .column_count = static_cast<std::size_t>(outputs_),
                          .depth = static_cast<std::size_t>(inputs_)};
    for_lanes(chunk.team, [&](const Lane& lane) {
      const std::size_t place = &lane - chunk.team.data();
      dot_products(job, job.column_count * place / chunk.team.size(),
                   job.column_count * (place + 1) / chunk.team.size());
    });
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    multiply('T', 'N', outputs_, inputs_, chunk.count, output_gradient, input, 1,
             weight_->gradient(chunk.portion));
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
