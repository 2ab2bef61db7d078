#include "data/listed.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Folders = Listed;

TEST_F(Folders, EachFolderIsAClassWithImagesAtAnyDepth) {
  touch({"dog/b.JPG", "cat/more/c.png", "cat/a.jpeg", "=é, \"<b>\"/d.tif"});
  EXPECT_THAT(lines(), ElementsAre("=é, \"<b>\"/d.tif =é, \"<b>\" train", "cat/a.jpeg cat train",
                                   "cat/more/c.png cat train", "dog/b.JPG dog train"));
}

TEST_F(Folders, LitterMakesNoClassAndNoImage) {
  touch({"cat/a.jpg", "cat/._a.jpg", "cat/Thumbs.db", "cat/notes.txt", ".DS_Store", "README.md",
         "cat/.ipynb_checkpoints/a.jpg", ".ipynb_checkpoints/b.jpg", "__MACOSX/cat/a.jpg"});
  EXPECT_THAT(lines(), ElementsAre("cat/a.jpg cat train"));
  EXPECT_THAT(list().empty_classes, ElementsAre());
  EXPECT_EQ(warnings, "");
}

TEST_F(Folders, LinksLeadOutwardsButLoopsAddNothing) {
  touch({"data/cat/a.jpg", "data/dog/b.jpg", "store/fox/c.jpg", "store/other.jpg"});
  fs::create_directory_symlink("../store/fox", scratch / "data/fox");
  fs::create_directory_symlink("..", scratch / "store/fox/up");
  fs::create_directory_symlink("../..", scratch / "data/cat/up");
  fs::create_directory_symlink("../dog", scratch / "data/cat/aside");
  fs::create_directory_symlink(".", scratch / "data/here");
  fs::create_directory_symlink("itself", scratch / "data/itself");
  EXPECT_THAT(lines("data"), ElementsAre("data/cat/a.jpg cat train", "data/dog/b.jpg dog train",
                                         "data/fox/c.jpg fox train"));
  EXPECT_THAT(list("data").empty_classes, ElementsAre());
}

TEST_F(Folders, NamesThatAreNotUtf8BecomeDistinctTextAndStillOpen) {
  touch({"caf\xE8/a.jpg", "caf\xE9/a.jpg"});
  EXPECT_THAT(lines(),
              ElementsAre(R"(caf\350/a.jpg caf\350 train)", R"(caf\351/a.jpg caf\351 train)"));
  EXPECT_TRUE(fs::exists(std::get<fs::path>(list().samples[0].source.content)));
}

TEST_F(Folders, EmptyClassesAndLooseImagesAreNamed) {
  touch({"cat/a.jpg", "dog/notes.txt", "loose.jpg"});
  EXPECT_THAT(list().empty_classes, ElementsAre("dog"));
  EXPECT_THAT(warnings, HasSubstr("loose.jpg"));
}

TEST_F(Folders, ReadyMadeSplitIsKept) {
  touch({"Train/cat/a.jpg", "valid/cat/b.jpg", "test/dog/c.jpg", "extra/cat/d.jpg"});
  EXPECT_THAT(lines(), ElementsAre("Train/cat/a.jpg cat train", "test/dog/c.jpg dog test",
                                   "valid/cat/b.jpg cat val"));
  EXPECT_THAT(warnings, HasSubstr("extra: is left out"));
}

TEST_F(Folders, UnlabelledTestFolderIsLeftOutWithAWarning) {
  touch({"train/cat/a.jpg", "test/b.jpg"});
  EXPECT_THAT(lines(), ElementsAre("train/cat/a.jpg cat train"));
  EXPECT_THAT(warnings, HasSubstr("test: is left out"));
}

TEST_F(Folders, TrainIsAClassAmongVehiclesAndAPartWhenAlone) {
  touch({"a/car/a.jpg", "a/train/b.jpg", "b/train/cat/c.jpg"});
  EXPECT_THAT(lines("a"), ElementsAre("a/car/a.jpg car train", "a/train/b.jpg train train"));
  EXPECT_THAT(lines("b"), ElementsAre("b/train/cat/c.jpg cat train"));
}

TEST_F(Folders, OptionsTakeThePlaceOfTheDatasOwnHeldOutImages) {
  touch({"a/train/cat/1.jpg", "a/test/cat/2.jpg", "b/cat/3.jpg", "c/train/cat/4.jpg",
         "c/test/cat/5.jpg"});
  options = {.val = scratch / "b", .test = scratch / "c"};
  EXPECT_THAT(lines("a"), ElementsAre("a/train/cat/1.jpg cat train", "b/cat/3.jpg cat val",
                                      "c/test/cat/5.jpg cat test"));
}

TEST_F(Folders, WhatIsNotDataIsRefusedWithTheWayOut) {
  touch({"flat/a.jpg", "flat/labels.csv", "photos.zip"});
  EXPECT_THAT([&] { list("flat"); }, fails_with("no images in class folders", "labels.csv"));
  EXPECT_THAT([&] { list("photos.zip"); }, fails_with("photos.zip", "Unpack"));
  EXPECT_THAT([&] { list("nowhere"); }, fails_with("nowhere", "No such file"));
}

using Groups = Listed;

TEST_F(Groups, SubfolderIsOneGroupAcrossClasses) {
  touch({"ill/ann/monday/a.jpg", "well/ann/b.jpg", "well/c.jpg"});
  options.group_by = "subfolder";
  EXPECT_THAT(lines(), ElementsAre("ill/ann/monday/a.jpg ill train ann",
                                   "well/ann/b.jpg well train ann", "well/c.jpg well train"));
  EXPECT_THAT(warnings, HasSubstr("no group for 1 image"));
}

TEST_F(Groups, PatternGivesItsFirstCaptureOrItsWholeMatchInTheFileName) {
  touch({"p1/p17_left.jpg"});
  options.group_by = R"(p(\d+))";
  EXPECT_EQ(list().samples[0].group, "17");
  options.group_by = "^[^_]+";
  EXPECT_EQ(list().samples[0].group, "p17");
}

TEST_F(Groups, RuleThatIsFaultyOrMatchesNothingIsRefused) {
  touch({"cat/a.jpg"});
  options.group_by = "(";
  EXPECT_THAT([&] { list(); }, fails_with("--group-by", "regular expression"));
  options.group_by = "subfolders";
  EXPECT_THAT([&] { list(); }, fails_with("no group for any image", "a.jpg"));
}

TEST_F(Groups, ManySubfoldersAreGroupsUnlessToldOtherwise) {
  touch({"ill/1/a.jpg", "ill/2/a.jpg", "well/3/a.jpg", "well/4/a.jpg"});
  EXPECT_THAT(lines(), Contains("ill/1/a.jpg ill train"));
  touch({"well/5/a.jpg"});
  EXPECT_THAT(lines(), Contains("ill/1/a.jpg ill train 1"));
  options.group_by = "none";
  EXPECT_THAT(lines(), Contains("ill/1/a.jpg ill train"));
}

using Unlabelled = Listed;

TEST_F(Unlabelled, FoldersAreSearchedAndNamedFilesAlwaysListed) {
  touch({"new/b.jpg", "new/a/deep/c.png", "new/notes.txt", "new/.hidden.jpg", "scan"});
  std::vector<std::string> names;
  for (const ImageSource& image :
       list_inputs(std::vector<Input>{scratch / "scan", scratch / "new", scratch / "gone.jpg"})) {
    names.push_back(within_scratch(image));
  }
  EXPECT_THAT(names, ElementsAre("scan", "new/a/deep/c.png", "new/b.jpg", "gone.jpg"));
}

TEST_F(Unlabelled, FolderWithoutImagesIsAnError) {
  EXPECT_THAT([&] { list_inputs(std::vector<Input>{scratch.root()}); }, fails_with("no images in"));
}

}  // namespace
}  // namespace cosen
