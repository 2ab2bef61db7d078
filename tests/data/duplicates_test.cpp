#include "data/duplicates.h"

#include "data/canvas_files.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Copies : public testing::Test {
 protected:
  Canvas photo() { return Canvas(shape, 128).add_ripples(random).add_noise(3, random); }
  void add(const Canvas& canvas) { sources.push_back(canvas.source()); }
  void add_as_jpeg(const Canvas& canvas, int quality) {
    sources.push_back(save(to_vips(canvas), scratch / (std::to_string(sources.size()) + ".jpg"),
                           "[Q=" + std::to_string(quality) + "]"));
  }
  std::vector<Indices> found() const { return find_copies(load_images(sources, {shape})); }

  Scratch scratch;
  Shape shape{48, 48, 3};
  Random random{1};
  std::vector<ImageSource> sources;
};

TEST_F(Copies, NoImagesHaveNone) { EXPECT_THAT(found(), IsEmpty()); }

TEST_F(Copies, RenamedAndResavedPicturesFormSets) {
  const Canvas first = photo();
  const Canvas second = photo();
  add(first);
  add(second);
  for (int i = 0; i < 200; ++i) add(photo());
  add(first);
  add_as_jpeg(second, 60);
  add_as_jpeg(first, 75);
  add_as_jpeg(first, 95);
  EXPECT_THAT(found(), ElementsAre(Indices{0, 202, 204, 205}, Indices{1, 203}));
}

TEST_F(Copies, ResavedDrawingOnAPlainGroundIsFound) {
  const Canvas drawing = Canvas(shape, 255).fill({13, 11, 3, 20}, 0).fill({13, 28, 14, 3}, 0);
  add(drawing);
  add_as_jpeg(drawing, 75);
  EXPECT_THAT(found(), ElementsAre(Indices{0, 1}));
}

TEST_F(Copies, PartsThatDifferByAFaintScratchAreNotCopies) {
  for (Canvas part : {photo(), Canvas(shape, 128)}) {
    add(part);
    for (int x = 20; x < 28; ++x) {
      for (int c = 0; c < 3; ++c) part.at(x, 30, c) += 20;
    }
    add(part);
  }
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Copies, ScratchIsSeenThroughCompression) {
  Canvas part = photo();
  add_as_jpeg(part, 90);
  for (int x = 20; x < 30; ++x) {
    for (int c = 0; c < 3; ++c) part.at(x, 30, c) -= 35;
  }
  add_as_jpeg(part, 80);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Copies, StainOfTheSameBrightnessIsADifference) {
  add(Canvas(shape, 128));
  add(Canvas(shape, 128).fill({8, 8, 6, 6}, 158, 0).fill({8, 8, 6, 6}, 113, 1));
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Copies, ShotsThatDifferByNoiseAreNotCopiesButOneSavedAgainIs) {
  const Canvas part = photo();
  const Canvas shot = Canvas(part).add_noise(8, random);
  add(shot);
  for (int i = 0; i < 300; ++i) add(Canvas(part).add_noise(8, random));
  add_as_jpeg(shot, 95);
  EXPECT_THAT(found(), ElementsAre(Indices{0, 301}));
}

TEST_F(Copies, UnreadableImagesAreInNoSet) {
  sources.assign(2, {"empty.png", scratch.write("empty.png", "")});
  add(Canvas(shape, 0));
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Copies, ImagesOfOnePixelAreCompared) {
  shape = {1, 1, 1};
  for (const int level : {5, 100, 5, 200}) add(Canvas(shape, level));
  EXPECT_THAT(found(), ElementsAre(Indices{0, 2}));
}

}  // namespace
}  // namespace cosen
