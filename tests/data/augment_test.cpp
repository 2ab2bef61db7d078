#include "data/augment.h"

#include <functional>
#include <numeric>
#include <set>

#include "data/canvas.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::ElementsAre;

class Automatic : public testing::Test {
 protected:
  void add_class(int count, const std::function<Canvas()>& draw) {
    const ClassId label = labels.empty() ? 0 : labels.back() + 1;
    for (int i = 0; i < count; ++i) sources.push_back(draw().add_noise(8, random).source());
    labels.resize(sources.size(), label);
  }
  AugmentationPlan plan(bool is_long = true) const {
    Indices all(sources.size());
    std::ranges::iota(all, 0);
    return choose_augmentation(load_images(sources, {shape}), labels, all, "auto", is_long);
  }

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random); }
  Canvas ground() const { return {shape, 100}; }
  Canvas texture() { return Canvas(shape, 128).add_ripples(random); }

  /// A texture in light of any strength and colour.
  Canvas snapshot() {
    Canvas canvas = texture();
    const int light = between(35, 120);
    const std::array percent{light + between(-25, 25), light, light + between(-25, 25)};
    for (std::size_t at = 0; at < canvas.values.size(); ++at) {
      canvas.values[at] = std::min(canvas.values[at] * percent[at % shape.channels] / 100, 255);
    }
    return canvas;
  }

  /// A "b" or a "d", anywhere.
  Canvas letter(bool stem_on_left) {
    const int x = between(8, 44);
    const int y = between(8, 38);
    return ground()
        .fill({x, y + 8, 10, 10}, 220)
        .fill({x + 2, y + 10, 6, 6}, 100)
        .fill({stem_on_left ? x : x + 8, y, 2, 18}, 220);
  }

  /// An arrow that points up or down, anywhere.
  Canvas arrow(bool up) {
    const int x = between(14, 49);
    const int y = between(8, 40);
    Canvas canvas = ground().fill({x, y, 1, 15}, 220);
    for (int i = 0; i < 6; ++i) canvas.fill({x - i, up ? y + i : y + 14 - i, 2 * i + 1, 1}, 220);
    return canvas;
  }

  /// A dark spot within `depth` pixels of any edge.
  Canvas chipped(Canvas canvas, int depth) {
    const int along = between(0, 61);
    const int in = between(0, 1) == 0 ? between(0, depth - 3) : 61 - between(0, depth - 3);
    return canvas.fill(between(0, 1) == 0 ? Region{along, in, 3, 3} : Region{in, along, 3, 3}, 30);
  }

  Scratch scratch;
  Shape shape{64, 64, 3};
  Random random{1};
  std::vector<ImageSource> sources;
  std::vector<ClassId> labels;
};

TEST_F(Automatic, TexturesWithNoDirectionMayBeTurnedAndMoved) {
  add_class(60, [&] { return texture(); });
  add_class(12, [&] { return texture().add_noise(10, random); });
  const AugmentationPlan chosen = plan();
  EXPECT_TRUE(chosen.mirror && chosen.flip && chosen.transpose);
  EXPECT_GE(chosen.shift, 1.0 / 16);
}

TEST_F(Automatic, ScenesUnderASkyAreMirroredButNotFlipped) {
  add_class(40, [&] { return texture().fill({0, 0, 64, between(8, 30)}, 230); });
  add_class(40, [&] { return texture(); });
  const AugmentationPlan chosen = plan();
  EXPECT_TRUE(chosen.mirror);
  EXPECT_FALSE(chosen.flip || chosen.transpose);
}

TEST_F(Automatic, ScenesThatAreOnlyOftenUnderASkyAreNotFlipped) {
  for (int c = 0; c < 4; ++c) {
    add_class(60, [&] {
      return between(0, 1) == 0 ? texture() : texture().fill({0, 0, 64, between(4, 12)}, 200);
    });
  }
  const AugmentationPlan chosen = plan();
  EXPECT_TRUE(chosen.mirror);
  EXPECT_FALSE(chosen.flip);
}

TEST_F(Automatic, LettersBAndDAreNotMirroredEvenIfBothAreRare) {
  add_class(80, [&] { return ground().fill({between(8, 44), between(8, 44), 10, 10}, 220); });
  add_class(6, [&] { return letter(true); });
  add_class(6, [&] { return letter(false); });
  EXPECT_FALSE(plan().mirror);
}

TEST_F(Automatic, ArrowsKeepTheirDirection) {
  add_class(60, [&] { return arrow(true); });
  add_class(10, [&] { return arrow(false); });
  const AugmentationPlan chosen = plan();
  EXPECT_FALSE(chosen.flip || chosen.transpose);
  EXPECT_GT(chosen.shift, 0);
}

TEST_F(Automatic, FlawAtTheBorderIsNeverPushedOut) {
  add_class(60, [&] { return ground(); });
  add_class(10, [&] { return chipped(ground(), 4); });
  const AugmentationPlan chosen = plan();
  EXPECT_EQ(chosen.shift, 0);
  EXPECT_EQ(chosen.zoom, 0);
}

TEST_F(Automatic, FlawAtTheBorderIsSeenBesideAStrongerObject) {
  const auto part = [&] { return ground().fill({between(15, 35), between(15, 35), 14, 14}, 0); };
  add_class(60, part);
  add_class(10, [&] { return chipped(part(), 4); });
  EXPECT_EQ(plan().shift, 0);
}

TEST_F(Automatic, PositionThatMakesTheClassIsKept) {
  add_class(40, [&] { return ground().fill({between(10, 29), between(10, 50), 4, 4}, 220); });
  add_class(40, [&] { return ground().fill({between(31, 50), between(10, 50), 4, 4}, 220); });
  const AugmentationPlan chosen = plan();
  EXPECT_FALSE(chosen.mirror);
  EXPECT_EQ(chosen.shift, 0);
}

TEST_F(Automatic, SizeThatMakesTheClassIsKept) {
  for (const int side : {14, 16}) {
    add_class(30, [&] { return ground().fill({between(9, 39), between(9, 39), side, side}, 220); });
  }
  EXPECT_EQ(plan().zoom, 0);
}

TEST_F(Automatic, StainsKeepTheirColours) {
  for (const int red : {150, 165}) {
    add_class(30, [&] {
      return Canvas(shape, between(80, 160)).fill({between(9, 39), between(9, 39), 16, 16}, red, 0);
    });
  }
  const AugmentationPlan chosen = plan();
  EXPECT_EQ(chosen.colour, 0);
  EXPECT_FALSE(chosen.distort);
}

TEST_F(Automatic, SnapshotsAreDistortedAndMixedInALongRunUntilNearItsEnd) {
  for (const int count : {60, 20}) add_class(count, [&] { return snapshot(); });
  const AugmentationPlan chosen = plan();
  EXPECT_TRUE(chosen.distort && chosen.mix);
  EXPECT_EQ(plan_at(chosen, 0.85), chosen);
  EXPECT_EQ(plan_at(chosen, 0.95), plan(false));
  EXPECT_NE(chosen, plan(false));
}

TEST_F(Automatic, PicturesUnderOneLightAreNotDistorted) {
  for (const int count : {60, 20}) add_class(count, [&] { return texture(); });
  EXPECT_FALSE(plan().distort);
}

TEST_F(Automatic, GreyPicturesAreNotDistorted) {
  shape.channels = 1;
  for (const int count : {60, 20}) add_class(count, [&] { return snapshot(); });
  EXPECT_FALSE(plan().distort);
}

TEST_F(Automatic, ColourMayVaryWhereLightingDoesAndClassesLieFarApart) {
  for (const int channel : {0, 2}) {
    add_class(30, [&] {
      const int light = between(40, 80);
      return Canvas(shape, light).fill({0, 0, 64, 64}, 3 * light, channel);
    });
  }
  EXPECT_GT(plan().colour, 0.05);
}

TEST_F(Automatic, OneTinyImageOfEachClassChangesNothing) {
  shape = {1, 2, 1};
  for (int c = 0; c < 3; ++c) add_class(1, [&] { return ground(); });
  EXPECT_EQ(plan(), AugmentationPlan{});
}

TEST(Augment, OptionOverridesTheData) {
  EXPECT_EQ(describe(choose_augmentation({}, {}, {}, "none")), "none");
  EXPECT_EQ(describe(choose_augmentation({}, {}, {}, "colour,mirror")), "mirror, colour 20%");
  EXPECT_THAT([] { choose_augmentation({}, {}, {}, "flip,miror"); },
              fails_with("--augment", "Did you mean \"mirror\""));
}

TEST(Augment, EmptyPlanDrawsNoChange) {
  Random random(1);
  EXPECT_EQ(draw_augmentation({}, {8, 8, 3}, random), Augmentation{});
}

TEST(Augment, ShiftsAreWholePixelsUpToTheLimit) {
  Random random(1);
  std::set<float> pixels;
  for (int i = 0; i < 200; ++i) {
    pixels.insert(16 * draw_augmentation({.shift = 1.0f / 16}, {8, 32, 1}, random).map[2]);
  }
  EXPECT_THAT(pixels, ElementsAre(-2, -1, 0, 1, 2));
}

TEST(Augment, MirrorsAndTransposingGiveAllEightTurns) {
  Random random(1);
  std::set<std::array<float, 6>> maps;
  for (int i = 0; i < 200; ++i)
    maps.insert(draw_augmentation({true, true, true}, {8, 8, 1}, random).map);
  EXPECT_EQ(maps.size(), 8);
  EXPECT_TRUE(maps.contains({0, -1, 0, 1, 0, 0}));
}

TEST(Augment, MixingLeavesEachImageMostlyItsOwnAndManyBatchesAlone) {
  const Scratch scratch;
  const Shape shape{2, 2, 1};
  const Images images = load_images(std::vector{Canvas(shape, 1).source()}, {shape});
  Random random(1);
  int unmixed = 0;
  for (int i = 0; i < 1000; ++i) {
    const Mix mix = make_batch(images, Indices{0}, {.mix = true}, random).mix;
    EXPECT_LE(mix.share(), 0.5);
    EXPECT_LE(std::max(mix.right, mix.bottom), 1);
    unmixed += static_cast<int>(mix.share() == 0);
  }
  EXPECT_NEAR(unmixed, 400, 50);
}

TEST(Augment, DistortingKeepsLeftAndRightAndLeavesAFifthOfTheImagesAlone) {
  Random random(1);
  int untouched = 0;
  for (int i = 0; i < 1000; ++i) {
    const Augmentation drawn = draw_augmentation({.distort = true}, {8, 32, 3}, random);
    EXPECT_GT(std::min(drawn.map[0], drawn.map[4]), 0);
    EXPECT_GT(drawn.map[0] * drawn.map[4], drawn.map[1] * drawn.map[3]);
    untouched += static_cast<int>(drawn == Augmentation{});
  }
  EXPECT_NEAR(untouched, 200, 40);
}

TEST(Augment, BatchPointsAtTheChosenImages) {
  const Scratch scratch;
  const Shape shape{2, 2, 1};
  const Images images =
      load_images(std::vector{Canvas(shape, 1).source(), Canvas(shape, 2).source()}, {shape});
  const Indices order{1, 0, 1};
  Random random(1);
  const ImageBatch batch = make_batch(images, order, {.mirror = true}, random);
  EXPECT_THAT(batch.images, ElementsAre(images[1], images[0], images[1]));
  EXPECT_EQ(batch.augmentations.size(), 3);
  EXPECT_THAT(make_batch(images, order).augmentations, testing::IsEmpty());
}

}  // namespace
}  // namespace cosen
