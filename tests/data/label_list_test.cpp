#include "data/listed.h"

namespace cosen {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LabelList : public Listed {
 protected:
  LabelList() { touch({"img/a.jpg", "img/b.jpg"}); }

  std::vector<std::string> read(std::string_view text) {
    scratch.write("list.csv", text);
    return lines("list.csv");
  }
};

TEST_F(LabelList, WaysOfSavingAndWritingGiveTheCleanResult) {
  for (const char* text : {
           "path,label\nimg/a.jpg,cat\nimg/b.jpg,dog\n",
           "\uFEFFPath;LABEL\r\nimg\\a.jpg;cat\r\n;\r\n.\\img\\b.jpg;dog\r\n",
           "Pets, May 2024\n\nClass\tRemark\tFile name\ncat\t\timg/a.jpg\ndog\tok\timg/b.jpg\n",
           ",id,filename,label\n0,7,img/a.jpg,cat\n1,8,img/b.jpg,dog\n",
           "path,label\nimg/a.jpg,cat\npath,label\nimg/b.jpg,dog\n",
           "img/a.jpg,cat\nimg/b.jpg,dog\n",
           "Tier,Bild\ncat,img/a.jpg\ndog,img/b.jpg\n",
           "image_id,label\na,cat\nb,dog\n",
           "path,label\nC:\\Users\\ann\\IMG\\A.JPG,cat\nC:\\Users\\ann\\IMG\\B.JPG,dog\n",
       }) {
    EXPECT_THAT(read(text), ElementsAre("img/a.jpg cat train", "img/b.jpg dog train")) << text;
  }
  EXPECT_EQ(warnings, "");
}

TEST_F(LabelList, GroupAndSplitColumnsAreFoundByTheirHeadings) {
  EXPECT_THAT(read("path,label,Patient ID,Split\nimg/a.jpg,cat,7,Test\nimg/b.jpg,dog,,valid\n"),
              ElementsAre("img/a.jpg cat test 7", "img/b.jpg dog val"));
  EXPECT_THAT(warnings, HasSubstr("\"Patient ID\" is empty for 1 image"));
}

TEST_F(LabelList, NamedColumnsWinOverTheUsualOnes) {
  options = {
      .path_column = "scan", .label_column = "DX", .group_column = "ward", .split_column = "use"};
  EXPECT_THAT(read("path,label,scan,dx,ward,use\nx,y,img/a.jpg,cat,3,test\n"),
              ElementsAre("img/a.jpg cat test 3"));
}

TEST_F(LabelList, MisspeltColumnIsRefusedWithASuggestion) {
  options.group_column = "patiant";
  EXPECT_THAT([&] { read("path,label,patient\nimg/a.jpg,cat,7\n"); },
              fails_with("row 1", "Did you mean \"patient\"?"));
}

TEST_F(LabelList, RowsWithoutALabelAreLeftOutWithAWarning) {
  EXPECT_THAT(read("path,label\nimg/a.jpg,cat\nimg/b.jpg,\n"), ElementsAre("img/a.jpg cat train"));
  EXPECT_THAT(warnings, HasSubstr("1 row without an image or a label, starting at row 3"));
}

TEST_F(LabelList, MissingFileIsNeverTakenForANamesake) {
  EXPECT_THAT(read("path,label\nimg/a.jpg,cat\nb.jpg,dog\n"),
              ElementsAre("img/a.jpg cat train", "b.jpg dog train"));
  EXPECT_THAT(read("path,label\nold/img/a.jpg,cat\nold/other/b.jpg,dog\n"),
              ElementsAre("img/a.jpg cat train", "old/other/b.jpg dog train"));
}

TEST_F(LabelList, PathOfAnyLengthIsSoughtInLittleMemory) {
  EXPECT_THAT(read("path,label\nz" + std::string(200'000, '/') + "img/a.jpg,cat\n"),
              ElementsAre("img/a.jpg cat train"));
}

TEST_F(LabelList, WhatIsAmbiguousIsRefusedWithTheCause) {
  touch({"masks/a.png"});
  const auto reading = [&](const char* text) { return [this, text] { read(text); }; };
  EXPECT_THAT(reading("image,label\na,cat\n"), fails_with("img/a.jpg", "masks/a.png"));
  EXPECT_THAT(reading("path,dx,age\nimg/a.jpg,cat,3\n"), fails_with("\"dx\"", "--label-column"));
  EXPECT_THAT(reading("path,label,label\nimg/a.jpg,cat,dog\n"), fails_with("two columns"));
  EXPECT_THAT(reading("path,label\nimg/a.jpg,cat, wild\n"), fails_with("row 2", "3 cells"));
  EXPECT_THAT(reading("path,label,split\nimg/a.jpg,cat,2\n"), fails_with("row 2", "train, val"));
  EXPECT_THAT(reading("path,label\nz.jpg,cat\n"), fails_with("none of its images", "z.jpg"));
  EXPECT_THAT(reading("path,label\n"), fails_with("no row has"));
}

}  // namespace
}  // namespace cosen
