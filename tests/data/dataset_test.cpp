#include "data/dataset.h"

#include "core/random.h"
#include "data/audit.h"
#include "data/listing.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

class Loaded : public testing::Test {
 protected:
  /// Writes a picture of noise. The same number gives the same picture.
  void draw(const std::string& name, int picture, int side = 16) const {
    std::string file = "P5 " + std::to_string(side) + ' ' + std::to_string(side) + " 255\n";
    Random random(picture);
    for (int i = 0; i < side * side; ++i) file += static_cast<char>(random());
    scratch.write("data/" + name + ".pgm", file);
  }

  /// Fills a folder with pictures that are nowhere else.
  void fill(const std::string& folder, int count) {
    for (int i = 0; i < count; ++i) draw(folder + '/' + std::to_string(i), --last_picture);
  }

  Listing list() const { return list_data(scratch / "data", options, {}); }

  Dataset load(const std::vector<std::string>& model_classes = {}) {
    const Listing listing = model_classes.empty() ? list() : take_as(Part::test, list());
    return load_dataset(listing, {.shape = {16, 16, 1}},
                        {.warn = [&](std::string_view line) { warnings += line; }}, model_classes);
  }

  std::string path(const std::string& name) const { return scratch / ("data/" + name + ".pgm"); }

  Scratch scratch;
  DataOptions options;
  std::string warnings;
  int last_picture = 0;
};

TEST_F(Loaded, ClassesMatchByNameAndTrainedOnesComeFirstInNumericOrder) {
  for (const char* folder : {"train/10", "train/9", "train/b", "test/1", "test/b"}) fill(folder, 1);
  scratch.write("data/train/a/notes.txt", "");
  const Dataset data = load();
  EXPECT_THAT(data.class_names, ElementsAre("9", "10", "b", "1", "a"));
  EXPECT_EQ(data.trained_classes, 3);
  EXPECT_THAT(select(data.labels, data.in(Part::train)), ElementsAre(1, 0, 2));
  EXPECT_THAT(select(data.labels, data.in(Part::test)), ElementsAre(3, 2));
}

TEST_F(Loaded, ModelsClassesKeepTheirNumbersAndOnlyTheTestPartIsEvaluated) {
  for (const char* folder : {"train/dog", "test/ant", "test/cat"}) fill(folder, 1);
  const Dataset data = load({"dog", "cat"});
  EXPECT_THAT(data.class_names, ElementsAre("dog", "cat", "ant"));
  EXPECT_EQ(data.trained_classes, 2);
  EXPECT_THAT(data.labels, ElementsAre(2, 1));
}

TEST_F(Loaded, UnreadableFilesAreNamedAndLeftOut) {
  scratch.write("data/ant/empty.jpg", "");
  scratch.write("data/cat/text.jpg", "not a picture");
  EXPECT_THAT([&] { load(); }, fails_with("None of the 2 images"));
  fill("cat", 2);
  const Dataset data = load();
  EXPECT_THAT(data.names, ElementsAre(path("cat/0"), path("cat/1")));
  EXPECT_EQ(data.images.size(), 2);
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("empty.jpg"), HasSubstr("text.jpg")));
  EXPECT_THAT(audit(data).empty_classes, ElementsAre("ant"));
  EXPECT_THAT(audit(data).findings, Contains(HasSubstr("2 images that could not be read")));
}

TEST_F(Loaded, CopiesJoinTheGroupsTheyBelongTo) {
  draw("cat/ann_1", 1);
  draw("cat/ann_2", 2);
  draw("cat/bob_1", 3);
  draw("cat/bob_2", 2);
  draw("cat/cy_1", 4);
  options.group_by = "^[a-z]+";
  EXPECT_THAT(load().groups, ElementsAre(0, 0, 0, 0, 4));
}

TEST_F(Loaded, ImagesThatWouldGiveAwayHeldOutOnesAreLeftOut) {
  draw("test/cat/ann", 1);
  draw("train/cat/ann_again", 2);
  draw("train/cat/bob", 3);
  draw("train/cat/cy", 4);
  draw("val/cat/di", 3);
  draw("val/dog/ed", 1);
  options.group_by = "^[a-z]+";
  const Dataset data = load();
  EXPECT_THAT(data.parts, ElementsAre(Part::test, Part::leaked, Part::leaked, Part::train,
                                      Part::validation, Part::leaked));
  EXPECT_THAT(audit(data).leaks,
              ElementsAre(FieldsAre(path("train/cat/ann_again"), path("test/cat/ann"), false),
                          FieldsAre(path("train/cat/bob"), path("val/cat/di"), true),
                          FieldsAre(path("val/dog/ed"), path("test/cat/ann"), true)));
}

TEST_F(Loaded, TrainingNeedsTwoClassesAndSaysWhyItLacksThem) {
  fill("cat", 1);
  EXPECT_THAT([&] { require_trainable(load()); }, fails_with("Only one class, \"cat\""));
  fill("dog", 1);
  EXPECT_NO_THROW(require_trainable(load()));
  options.test = scratch / "data";
  EXPECT_THAT([&] { require_trainable(load()); }, fails_with("No class", "leaving out 2 images"));
}

TEST_F(Loaded, HeldOutImagesHaveNoSayInTheSurvey) {
  draw("train/cat/a", 1, 16);
  for (int i = 0; i < 3; ++i) draw("test/cat/" + std::to_string(i), 2 + i, 64);
  EXPECT_EQ(survey_listing(list(), {}).width, 16);
}

using Audit = Loaded;

TEST_F(Audit, CleanDataIsCountedAndHasNoFindings) {
  fill("cat", 30);
  fill("dog", 11);
  draw("dog/large", 1, 32);
  const Inspection inspection = audit(load());
  EXPECT_THAT(inspection.classes,
              ElementsAre(FieldsAre("cat", 30, 0, 0, true), FieldsAre("dog", 12, 0, 0, true)));
  EXPECT_EQ(inspection.imbalance, 2.5);
  EXPECT_THAT(inspection.sizes, ElementsAre(FieldsAre(16, 16, 41), FieldsAre(32, 32, 1)));
  EXPECT_THAT(inspection.findings, ElementsAre());
}

TEST_F(Audit, CopiesAreDuplicatesUnderOneLabelAndConflictsUnderTwo) {
  draw("cat/a", 1);
  draw("cat/b", 1);
  draw("cat/c", 2);
  draw("dog/d", 2);
  const Inspection inspection = audit(load());
  EXPECT_THAT(
      inspection.duplicates,
      ElementsAre(FieldsAre(ElementsAre(path("cat/a"), path("cat/b")), ElementsAre("cat", "cat"))));
  ASSERT_EQ(inspection.conflicts.size(), 1);
  EXPECT_THAT(inspection.conflicts[0].labels, ElementsAre("cat", "dog"));
  EXPECT_THAT(inspection.findings, Contains(HasSubstr("under another label")));
}

TEST_F(Audit, ClassesThatCannotBeMeasuredAreNamed) {
  for (const char* folder :
       {"train/ant", "train/cat", "train/dog", "val/ant", "val/dog", "test/dog", "test/Cat"}) {
    fill(folder, 1);
  }
  fill("test/ant", 10);
  const Inspection inspection = audit(load());
  EXPECT_THAT(inspection.untrained_classes, ElementsAre("Cat"));
  EXPECT_THAT(inspection.named_alike, ElementsAre("cat", "Cat"));
  EXPECT_THAT(inspection.missing_from_validation, ElementsAre("cat"));
  EXPECT_THAT(inspection.missing_from_test, ElementsAre("cat"));
  EXPECT_THAT(inspection.too_small, ElementsAre("dog"));
  EXPECT_EQ(inspection.findings.size(), 5);
}

TEST_F(Audit, NamesTypedTwoWaysAreReported) {
  for (const char* folder : {"1", "1.0", "10", "caf\u00E9", "cafe\u0301"}) fill(folder, 1);
  EXPECT_THAT(audit(load()).named_alike, ElementsAre("1", "1.0", "cafe\u0301", "caf\u00E9"));
}

}  // namespace
}  // namespace cosen
