/// 3x3 convolutions of stride 1 with a quarter of the multiplications, in all three passes.
///
/// The input's gradient is a forward pass with flipped, transposed filters. The weights' gradient
/// is that same pass differentiated by its filters, so both start from one transform of the
/// output's gradient. Filters are transformed anew for each block of tiles: stored, they would be
/// four times as large and drive everything else out of the cache.
#include <algorithm>

#include "engine/cpu/kernel.h"
#include "engine/cpu/winograd_planes.h"

namespace cosen::cpu {
namespace {

/// The groups of output channels finished at a time, and of input channels in one product.
constexpr int panel_groups = 2;
constexpr int depth_groups = Planes::most_rows / group_size;

/// Fewer tiles do not pay for transforming the filters, and more leave the second-level cache.
constexpr int block_tiles = Planes::most_rows / 2;

int groups_of(Shape shape) { return divide_up(shape.channels, group_size); }

int tiles_of(Shape shape) {
  return divide_up(shape.height, tile_side) * divide_up(shape.width, tile_side);
}

/// Calls `visit(first, count)` for each piece of at most `size` out of `total`.
template <typename Visit>
void for_pieces(int total, int size, const Visit& visit) {
  for (int first = 0; first < total; first += size) visit(first, std::min(size, total - first));
}

/// A block of tiles on its way from one side of the convolution to the other.
class Block {
 public:
  Block(Lane& lane, Shape from, Shape to, int first_tile, int tiles, const float* maps)
      : lane_(lane),
        to_(to),
        first_tile_(first_tile),
        source_{lane.scratch.at_least((groups_of(from) + 2 * panel_groups) * Planes::group_stride),
                tiles, groups_of(from)},
        panel_(source_.some_groups(source_.groups, panel_groups)),
        filters_(panel_.some_groups(panel_groups, panel_groups).data) {
    steps_.transform_input(maps, {from, first_tile}, source_);
  }

  void convolve(float* filters, bool flipped, float* maps) const {
    for_pieces(groups_of(to_), panel_groups, [&](int output, int outputs) {
      const Planes panel = panel_.some_groups(0, outputs);
      for_pieces(source_.groups, depth_groups, [&](int input, int inputs) {
        const Planes planes = filter_planes(inputs, outputs);
        steps_.transform_filters(
            {filters, source_.groups, input * group_size, output * group_size, flipped}, planes);
        steps_.multiply(source_.some_groups(input, inputs), planes, input > 0, panel,
                        lane_.lookahead);
      });
      steps_.restore_output(panel, {to_, first_tile_, output * group_size}, maps);
    });
  }

  /// For a block made from the output's gradient.
  void add_filter_gradient(const float* input_maps, float* gradient) const {
    for_pieces(groups_of(to_), panel_groups, [&](int input, int inputs) {
      const Planes panel = panel_.some_groups(0, inputs);
      steps_.transform_output(input_maps, {to_, first_tile_, input * group_size}, panel);
      for_pieces(source_.groups, panel_groups, [&](int output, int outputs) {
        const Planes planes = filter_planes(inputs, outputs);
        steps_.multiply_transposed(panel, source_.some_groups(output, outputs), planes,
                                   lane_.lookahead);
        steps_.add_to_filters(
            planes, {gradient, groups_of(to_), input * group_size, output * group_size, true});
      });
    });
  }

 private:
  Planes filter_planes(int input_groups, int output_groups) const {
    return {filters_, input_groups * group_size, output_groups};
  }

  const WinogradSteps& steps_ = winograd_steps();
  Lane& lane_;
  Shape to_;
  int first_tile_;
  Planes source_;
  Planes panel_;
  float* filters_;
};

class Winograd final : public Kernel {
 public:
  explicit Winograd(const Site& site)
      : input_(site.input),
        output_(site.output),
        weight_(
            site.parameters.weight(dimensions(), make_layout(dimensions(), Order::OIhw16i16o))) {}

  int chunk_size() const override { return divide_up(block_tiles, tiles_of(input_)); }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    for_blocks(chunk, [&](int first, int tiles) {
      const Block block(chunk.lane, input_, output_, first, tiles, input);
      block.convolve(weight_.values.data(), false, output);
    });
  }

  void prepare_backward() override {
    reorder(weight_.layout, weight_.values.data(), make_layout(dimensions(), Order::IOhw16o16i),
            transposed_.at_least(weight_.values.size()));
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    for_blocks(chunk, [&](int first, int tiles) {
      const Block block(chunk.lane, output_, input_, first, tiles, output_gradient);
      block.add_filter_gradient(input, weight_.gradient(chunk.lane.index));
      if (input_gradient) block.convolve(transposed_.data(), true, input_gradient);
    });
  }

 private:
  Dimensions dimensions() const { return {output_.channels, input_.channels, 3, 3}; }

  /// Splits a chunk's tiles evenly, so that no block is left with too few to pay for its filters.
  template <typename Visit>
  void for_blocks(const Chunk& chunk, const Visit& visit) const {
    const int tiles = chunk.count * tiles_of(input_);
    const int blocks = std::max(1, tiles / block_tiles);
    constexpr int rows_in_registers = 8;
    for_pieces(tiles, round_up(divide_up(tiles, blocks), rows_in_registers), visit);
  }

  Shape input_;
  Shape output_;
  Parameter& weight_;
  Buffer transposed_;
};

}  // namespace

bool winograd_wins(const Convolution& convolution, Shape input) {
  if (convolution.kernel != 3 || convolution.stride != 1) return false;
  // Partly filled tiles and channel groups cost as much as full ones, and the transforms need
  // paying.
  constexpr double least_saving = 1.5;
  const double direct = 9.0 * static_cast<double>(input.size()) * convolution.channels;
  const double winograd = 1.0 * plane_count * tiles_of(input) *
                          round_up(input.channels, group_size) *
                          round_up(convolution.channels, group_size);
  return direct > least_saving * winograd;
}

std::unique_ptr<Kernel> make_winograd(const Site& site) { return std::make_unique<Winograd>(site); }

}  // namespace cosen::cpu
