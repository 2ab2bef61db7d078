/// Convolutions of any size and stride, on oneDNN.
#include <map>
#include <unordered_map>

#include "core/parallel.h"
#include "engine/cpu/kernel.h"
#include "engine/cpu/vector_math.h"

namespace cosen::cpu {
namespace {

/// Output pixels in a chunk: enough to pay for reading the weights and adding up their gradient.
constexpr std::size_t chunk_pixels = 512;

/// A primitive with the memory objects that it runs on, so that a call only has to set pointers.
class Pass {
 public:
  using Arguments = std::array<int, 3>;

  Pass(const dnnl::primitive_desc& description, Arguments arguments)
      : primitive_(description), arguments_(arguments) {
    for (const int argument : {arguments[0], arguments[1], arguments[2], DNNL_ARG_SCRATCHPAD}) {
      memory_[argument] = wrap(description.query_md(dnnl::query::exec_arg_md, argument), nullptr);
    }
    scratch_size_ = divide_up(description.scratchpad_desc().get_size(), sizeof(float));
  }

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
  std::unordered_map<int, dnnl::memory> memory_;
  std::size_t scratch_size_;
};

class GeneralConvolution final : public Kernel {
 public:
  GeneralConvolution(const Convolution& convolution, const Site& site)
      : convolution_(convolution), input_(site.input), output_(site.output), passes_(site.lanes) {
    const ThreadLimit as_in_a_lane(1);
    const Dimensions dimensions{output_.channels, input_.channels, convolution.kernel,
                                convolution.kernel};
    forward_layout_ = data_layout_ = gradient_layout_ = make_layout(dimensions, Order::any);
    forward_layout_ = describe_forward(chunk_size()).weights_desc();
    weight_ = &site.parameters.weight(dimensions, forward_layout_);
    if (!weight_->gradients.empty()) {
      data_layout_ = describe_backward_data(chunk_size()).weights_desc();
      gradient_layout_ = describe_backward_weights(chunk_size()).diff_weights_desc();
    }
  }

  int chunk_size() const override {
    return static_cast<int>(divide_up(chunk_pixels, output_.pixels()));
  }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    std::optional<Pass>& pass = passes_for(chunk).forward;
    if (!pass)
      pass = {describe_forward(chunk.count), {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}};
    pass->run({input, weight_->values.data(), output},
              chunk.lane.scratch.at_least(pass->scratch_size()));
  }

  void prepare_backward() override {
    reorder(forward_layout_, weight_->values.data(), data_layout_,
            data_weights_.at_least(floats_in(data_layout_)));
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    add_weight_gradient(chunk, input, output_gradient);
    if (!input_gradient) return;
    std::optional<Pass>& pass = passes_for(chunk).backward_data;
    if (!pass) {
      pass = {describe_backward_data(chunk.count),
              {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC}};
    }
    pass->run({output_gradient, data_weights_.data(), input_gradient},
              chunk.lane.scratch.at_least(pass->scratch_size()));
  }

 private:
  struct Passes {
    std::optional<Pass> forward;
    std::optional<Pass> backward_data;
    std::optional<Pass> backward_weights;
  };

  Passes& passes_for(const Chunk& chunk) { return passes_[chunk.lane.index][chunk.count]; }

  void add_weight_gradient(const Chunk& chunk, const float* input, const float* output_gradient) {
    std::optional<Pass>& pass = passes_for(chunk).backward_weights;
    if (!pass) {
      pass = {describe_backward_weights(chunk.count),
              {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS}};
    }
    const std::size_t size = weight_->values.size();
    const auto room = round_up<std::size_t>(floats_in(gradient_layout_), line_floats);
    float* gradient = chunk.lane.scratch.at_least(room + std::max(size, pass->scratch_size()));
    pass->run({input, output_gradient, gradient}, gradient + room);
    if (gradient_layout_ != forward_layout_) {
      reorder(gradient_layout_, gradient, forward_layout_, gradient + room);
      gradient += room;
    }
    add_scaled(gradient, 1, size, weight_->gradient(chunk.lane.index));
  }

  /// What all three passes are described by, in oneDNN's order.
  using Geometry =
      std::tuple<dnnl::algorithm, Layout, Layout, Layout, Dimensions, Dimensions, Dimensions>;

  Geometry geometry(int images, const Layout& weights) const {
    const auto maps = [&](Shape shape) {
      return make_layout({images, shape.channels, shape.height, shape.width}, Order::nhwc);
    };
    const Dimensions padding(2, convolution_.kernel / 2);
    return {dnnl::algorithm::convolution_direct, maps(input_), weights, maps(output_),
            Dimensions(2, convolution_.stride),  padding,      padding};
  }

  dnnl::convolution_forward::primitive_desc describe_forward(int images) const {
    return describe<dnnl::convolution_forward>(std::tuple_cat(
        std::tuple(dnnl::prop_kind::forward_training), geometry(images, forward_layout_)));
  }

  dnnl::convolution_backward_data::primitive_desc describe_backward_data(int images) const {
    return describe<dnnl::convolution_backward_data>(geometry(images, data_layout_),
                                                     describe_forward(images));
  }

  dnnl::convolution_backward_weights::primitive_desc describe_backward_weights(int images) const {
    return describe<dnnl::convolution_backward_weights>(geometry(images, gradient_layout_),
                                                        describe_forward(images));
  }

  Convolution convolution_;
  Shape input_;
  Shape output_;
  /// Each pass takes the weights in the layout of its own choice.
  Layout forward_layout_;
  Layout data_layout_;
  Layout gradient_layout_;
  Parameter* weight_ = nullptr;
  Buffer data_weights_;
  /// For each lane, by the number of images.
  std::vector<std::map<int, Passes>> passes_;
};

}  // namespace

std::unique_ptr<Kernel> make_convolution(const Convolution& convolution, const Site& site) {
  return std::make_unique<GeneralConvolution>(convolution, site);
}

}  // namespace cosen::cpu
