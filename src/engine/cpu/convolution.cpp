/// Convolutions of any size and stride, on oneDNN.
#include <map>
#include <unordered_map>

#include "core/parallel.h"
#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

/// A primitive with the memory objects that it runs on, so that a call only has to set pointers.
class Pass {
 public:
  /// The weights, or their gradient, come second.
  using Arguments = std::array<int, 3>;

  Pass(const dnnl::primitive_desc& description, Arguments arguments)
      : primitive_(description),
        arguments_(arguments),
        weight_layout_(description.query_md(dnnl::query::exec_arg_md, arguments[1])) {
    for (const int argument : {arguments[0], arguments[1], arguments[2], DNNL_ARG_SCRATCHPAD}) {
      memory_[argument] = wrap(description.query_md(dnnl::query::exec_arg_md, argument), nullptr);
    }
    scratch_size_ = divide_up(description.scratchpad_desc().get_size(), sizeof(float));
  }

  const Layout& weight_layout() const { return weight_layout_; }
  std::size_t scratch_size() const { return scratch_size_; }

  void run(std::array<const float*, 3> data, float* scratch) {
    for (std::size_t i = 0; i < data.size(); ++i) {
      memory_[arguments_[i]].set_data_handle(const_cast<float*>(data[i]));
    }
    memory_[DNNL_ARG_SCRATCHPAD].set_data_handle(scratch);
    primitive_.execute(onednn_stream(), memory_);
  }

 private:
  dnnl::primitive primitive_;
  Arguments arguments_;
  Layout weight_layout_;
  std::unordered_map<int, dnnl::memory> memory_;
  std::size_t scratch_size_;
};

class GeneralConvolution final : public Kernel {
 public:
  GeneralConvolution(const Convolution& convolution, const Site& site)
      : convolution_(convolution), input_(site.input), output_(site.output), passes_(site.lanes) {
    const ThreadLimit as_in_a_lane(1);
    weight_ = &site.parameters.weight(dimensions(), describe_forward(chunk_size()).weights_desc());
  }

  int chunk_size() const override { return images_in_a_chunk(output_); }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    std::optional<Pass>& pass = passes_for(chunk).forward;
    if (!pass)
      pass = {describe_forward(chunk.count), {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}};
    run_with_weights(*pass, chunk, input, output);
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    add_weight_gradient(chunk, input, output_gradient);
    if (!input_gradient) return;
    std::optional<Pass>& pass = passes_for(chunk).backward_data;
    if (!pass) {
      pass = {describe_backward<dnnl::convolution_backward_data>(chunk.count),
              {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC}};
    }
    run_with_weights(*pass, chunk, output_gradient, input_gradient);
  }

 private:
  struct Passes {
    std::optional<Pass> forward;
    std::optional<Pass> backward_data;
    std::optional<Pass> backward_weights;
  };

  Passes& passes_for(const Chunk& chunk) {
    return passes_[chunk.lane().index][{chunk.count, chunk.team.size()}];
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): oneDNN writes to it
  void run_with_weights(Pass& pass, const Chunk& chunk, const float* from, float* to) {
    pass.run({from, weight_->values_in(pass.weight_layout()), to},
             chunk.lane().scratch.at_least(pass.scratch_size()));
  }

  void add_weight_gradient(const Chunk& chunk, const float* input, const float* output_gradient) {
    std::optional<Pass>& pass = passes_for(chunk).backward_weights;
    if (!pass) {
      pass = {describe_backward<dnnl::convolution_backward_weights>(chunk.count),
              {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST}};
    }
    const Layout& layout = pass->weight_layout();
    const std::size_t size = weight_->values.size();
    const auto room = round_up<std::size_t>(floats_in(layout), line_floats);
    float* gradient = chunk.lane().scratch.at_least(room + std::max(size, pass->scratch_size()));
    pass->run({input, gradient, output_gradient}, gradient + room);
    if (layout != weight_->layout) {
      reorder(layout, gradient, weight_->layout, gradient + room);
      gradient += room;
    }
    add_scaled(gradient, 1, size, weight_->gradient(chunk.portion));
  }

  Dimensions dimensions() const {
    return {output_.channels, input_.channels, convolution_.kernel, convolution_.kernel};
  }

  /// What all three passes are described by, in oneDNN's order.
  using Geometry =
      std::tuple<dnnl::algorithm, Layout, Layout, Layout, Dimensions, Dimensions, Dimensions>;

  /// Each pass chooses the weights' layout: held to another's, it might fall back on slow code.
  Geometry geometry(int images) const {
    const auto maps = [&](Shape shape) {
      return make_layout({images, shape.channels, shape.height, shape.width}, Order::nhwc);
    };
    const Dimensions padding(2, convolution_.kernel / 2);
    return {dnnl::algorithm::convolution_direct,
            maps(input_),
            make_layout(dimensions(), Order::any),
            maps(output_),
            Dimensions(2, convolution_.stride),
            padding,
            padding};
  }

  dnnl::convolution_forward::primitive_desc describe_forward(int images) const {
    return describe<dnnl::convolution_forward>(
        std::tuple_cat(std::tuple(dnnl::prop_kind::forward_training), geometry(images)));
  }

  template <typename Kind>
  Kind::primitive_desc describe_backward(int images) const {
    return describe<Kind>(geometry(images), describe_forward(images));
  }

  Convolution convolution_;
  Shape input_;
  Shape output_;
  Parameter* weight_ = nullptr;
  /// For each lane, by the number of images and of threads.
  std::vector<std::map<std::pair<int, std::size_t>, Passes>> passes_;
};

}  // namespace

std::unique_ptr<Kernel> make_convolution(const Convolution& convolution, const Site& site) {
  return std::make_unique<GeneralConvolution>(convolution, site);
}

}  // namespace cosen::cpu
