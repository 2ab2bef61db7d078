/// 3x3 convolutions of stride 1 with a quarter of the multiplications, in all three passes.
///
/// The input's gradient is a forward pass with flipped, transposed filters. The weights' gradient
/// is that same pass differentiated by its filters, so both start from one transform of the
/// output's gradient. Filters are transformed anew for each block of tiles: stored, they would be
/// four times as large and drive everything else out of the cache.
#include <algorithm>
#include <cstdlib>

#include "engine/cpu/kernel.h"
#include "engine/cpu/winograd_planes.h"

namespace cosen::cpu {
namespace {

/// The groups of output channels finished at a time, and of input channels in one product.
constexpr int panel_groups = 2;
constexpr int depth_groups = Planes::most_rows / group_size;

/// A block with fewer does not pay for transforming the filters.
constexpr int fewest_tiles = Planes::most_rows / 2;

int groups_of(Shape shape) { return divide_up(shape.channels, group_size); }

int tiles_of(Shape shape) {
  return divide_up(shape.height, tile_side) * divide_up(shape.width, tile_side);
}

/// A stretch of tiles or of channel groups.
struct Range {
  int first = 0;
  int count = 0;

  /// One of `parts` nearly equal parts, made of whole units.
  Range part(int index, int parts, int unit) const {
    const auto edge = [&](int i) {
      return std::min(divide_up(count, unit) * i / parts * unit, count);
    };
    return {first + edge(index), edge(index + 1) - edge(index)};
  }

  /// Calls `visit(first, count)` for each piece of at most `size`.
  template <typename Visit>
  void for_pieces(int size, const Visit& visit) const {
    for (int done = 0; done < count; done += size)
      visit(first + done, std::min(size, count - done));
  }
};

/// A block of tiles on its way from one side of the convolution to some groups of the other.
class Block {
 public:
  Block(Lane& lane, Shape from, Shape to, Range tiles, Range groups, const float* maps)
      : lane_(lane),
        to_(to),
        first_tile_(tiles.first),
        groups_(groups),
        source_{lane.scratch.at_least((groups_of(from) + 2 * panel_groups) * Planes::group_stride +
                                      Planes::plane_stride) +
                    Planes::plane_stride,
                tiles.count, groups_of(from)},
        panel_(source_.some_groups(source_.groups, panel_groups)),
        filters_(panel_.some_groups(panel_groups, panel_groups).data) {
    steps_.transform_input(maps, {from, first_tile_}, source_);
  }

  /// Uses the block up.
  void convolve(const float* filters, bool flipped, float* maps) const {
    // A single product can overwrite each plane that it has finished with, which is in the cache.
    const bool in_place =
        groups_.count <= std::min(panel_groups, source_.groups) && source_.groups <= depth_groups;
    groups_.for_pieces(panel_groups, [&](int output, int outputs) {
      const Planes panel = (in_place ? source_.shifted() : panel_).some_groups(0, outputs);
      Range{0, source_.groups}.for_pieces(depth_groups, [&](int input, int inputs) {
        const Planes planes = filter_planes(inputs, outputs);
        steps_.transform_filters(
            filters, {source_.groups, input * group_size, output * group_size, flipped}, planes);
        steps_.multiply(source_.some_groups(input, inputs), planes, input > 0, panel,
                        lane_.lookahead);
      });
      steps_.restore_output(panel, {to_, first_tile_, output * group_size}, maps);
    });
  }

  /// For a block made from the output's gradient.
  void add_filter_gradient(const float* input_maps, float* gradient) const {
    groups_.for_pieces(panel_groups, [&](int input, int inputs) {
      const Planes panel = panel_.some_groups(0, inputs);
      steps_.transform_output(input_maps, {to_, first_tile_, input * group_size}, panel);
      Range{0, source_.groups}.for_pieces(panel_groups, [&](int output, int outputs) {
        const Planes planes = filter_planes(inputs, outputs);
        steps_.multiply_transposed(panel, source_.some_groups(output, outputs), planes,
                                   lane_.lookahead);
        steps_.add_to_filters(
            planes, {groups_of(to_), input * group_size, output * group_size, true}, gradient);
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
  Range groups_;
  Planes source_;
  Planes panel_;
  float* filters_;
};

/// How a team shares a chunk: by tiles as far as whole blocks go, and then by channel groups. Lanes
/// in one row have the same tiles, and fill different parts of one gradient.
struct Grid {
  int rows;
  int columns;

  Grid(int lanes, int blocks) : rows(std::clamp(blocks, 1, lanes)) {
    while (lanes % rows != 0) --rows;
    columns = lanes / rows;
  }
};

class Winograd final : public Kernel {
 public:
  explicit Winograd(const Site& site)
      : input_(site.input),
        output_(site.output),
        weight_(site.parameters.weight(dimensions(), make_layout(dimensions(), Order::OIhw16i16o))),
        transposed_(make_layout(dimensions(), Order::IOhw16o16i)) {}

  int chunk_size() const override { return std::max(Planes::most_rows / tiles_of(input_), 1); }

  void forward(const Chunk& chunk, const float* input, float* output) override {
    for_blocks(chunk, input_, output_, input, [&](const Block& block, int /*row*/) {
      block.convolve(weight_.values.data(), false, output);
    });
  }

  void backward(const Chunk& chunk, const float* input, const float* output_gradient,
                float* input_gradient) override {
    const auto gradient = [&](int row) { return weight_.gradient(chunk.portion + row); };
    // A gradient is made on first use, which the lanes of a row must not race for.
    for (int row = 0; row < grid_for(chunk).rows; ++row) gradient(row);
    const float* filters = input_gradient ? weight_.values_in(transposed_) : nullptr;
    for_blocks(chunk, output_, input_, output_gradient, [&](const Block& block, int row) {
      block.add_filter_gradient(input, gradient(row));
      if (filters) block.convolve(filters, true, input_gradient);
    });
  }

 private:
  Dimensions dimensions() const { return {output_.channels, input_.channels, 3, 3}; }

  Grid grid_for(const Chunk& chunk) const {
    return {static_cast<int>(chunk.team.size()), chunk.count * tiles_of(input_) / fewest_tiles};
  }

  /// Calls `visit(block, row)` on the team's threads. Tiles are split evenly, so that no block is
  /// left with too few to pay for its filters.
  template <typename Visit>
  void for_blocks(const Chunk& chunk, Shape from, Shape to, const float* maps,
                  const Visit& visit) const {
    const Grid grid = grid_for(chunk);
    for_lanes(chunk.team, [&](Lane& lane) {
      const auto [row, column] = std::div(lane.index - chunk.lane().index, grid.columns);
      const Range tiles = Range{0, chunk.count * tiles_of(input_)}.part(row, grid.rows, row_unit);
      const Range groups = Range{0, groups_of(to)}.part(column, grid.columns, 1);
      const int blocks = divide_up(tiles.count, Planes::most_rows);
      for (int block = 0; block < blocks && groups.count > 0; ++block) {
        visit(Block(lane, from, to, tiles.part(block, blocks, row_unit), groups, maps), row);
      }
    });
  }

  /// Products take rows in multiples of this.
  static constexpr int row_unit = 4;

  Shape input_;
  Shape output_;
  Parameter& weight_;
  Layout transposed_;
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
