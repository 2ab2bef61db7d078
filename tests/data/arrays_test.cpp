#include "data/array_bytes.h"
#include "data/listed.h"

namespace cosen {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

template <typename Pixel>
std::vector<Pixel> pixels_of(const ImageSource& source) {
  const auto& image = std::get<RawImage>(source.content);
  const auto* first = static_cast<const Pixel*>(image.pixels.get());
  return {first, first + image.shape.size()};
}

class Arrays : public Listed {
 protected:
  std::vector<ImageSource> images_of(const std::string& bytes, const std::string& name = "x.npy") {
    return list_inputs(std::vector<Input>{scratch.write(name, bytes)});
  }

  /// The labels that a NumPy file gives to two images.
  std::vector<std::string> labels_of(const std::string& bytes) {
    scratch.write("x.npy", npy("|u1", "(2, 1, 1)", "ab"));
    scratch.write("y.npy", bytes);
    const Listing listing = list("x.npy");
    return {listing.samples.at(0).label, listing.samples.at(1).label};
  }
};

TEST_F(Arrays, IdxFolderGivesTrainingAndTestImagesPlainOrGzipped) {
  scratch.write("train-images-idx3-ubyte", idx({2, 1, 2}, "abcd"));
  write_gzipped(scratch / "train-images-idx3-ubyte.gz", idx({2, 1, 2}, "abcd"));
  write_gzipped(scratch / "train-labels-idx1-ubyte.gz", idx({2}, "\7\3"));
  write_gzipped(scratch / "t10k-images.idx3-ubyte.gz", idx({1, 1, 2}, "ef"));
  scratch.write("t10k-labels.idx1-ubyte", idx({1}, "\5"));
  EXPECT_THAT(lines(),
              ElementsAre("train-images-idx3-ubyte#0 7 train", "train-images-idx3-ubyte#1 3 train",
                          "t10k-images.idx3-ubyte.gz#0 5 test"));
  EXPECT_THAT(pixels_of<char>(list().samples[1].source), ElementsAre('c', 'd'));
  EXPECT_THAT(lines("t10k-images.idx3-ubyte.gz"),
              ElementsAre("t10k-images.idx3-ubyte.gz#0 5 train"));
}

TEST_F(Arrays, NpzKeysNameImagesLabelsAndParts) {
  const std::string image = npy("|u1", "(1, 1, 1)", "a");
  const auto label = [](char value) { return npy("|u1", "(1, 1)", {value}); };
  write_npz(scratch / "a.npz", {{"X_train", image},
                                {"y_train", label(1)},
                                {"val_images", image},
                                {"val_labels", label(2)},
                                {"x_test", image},
                                {"y_test", label(3)}});
  EXPECT_THAT(lines("a.npz"), ElementsAre("a.npz:X_train#0 1 train", "a.npz:val_images#0 2 val",
                                          "a.npz:x_test#0 3 test"));
  EXPECT_EQ(list_inputs(std::vector<Input>{scratch / "a.npz"}).size(), 3);
  write_npz(scratch / "a.npz", {{"arr_0", image}, {"arr_1", label(4)}});
  EXPECT_THAT(lines("a.npz"), ElementsAre("a.npz:arr_0#0 4 train"));
  write_npz(scratch / "a.npz", {{"first", image}, {"second", label(4)}});
  EXPECT_THAT([&] { list("a.npz"); }, fails_with("\"first\", \"second\"", "x and y"));
}

TEST_F(Arrays, EveryLayoutGivesRowsWithChannelsInnermost) {
  const std::string in_order = "AaBbCcDdEe";
  for (const std::string& file :
       {npy("|u1", "(1, 5, 1, 2)", in_order), npy("|u1", "(1, 2, 1, 5)", "ABCDEabcde"),
        npy("|u1", "(1, 5, 1, 2)", "ABCDEabcde", "True")}) {
    const ImageSource image = images_of(file).at(0);
    EXPECT_EQ(std::get<RawImage>(image.content).shape.channels, 2);
    EXPECT_THAT(pixels_of<char>(image), testing::ElementsAreArray(in_order));
  }
  EXPECT_EQ(images_of(npy("|u1", "(5, 5, 3)", std::string(75, 'a'))).size(), 1);
}

TEST_F(Arrays, DeepPixelsKeepTheirValuesInEitherByteOrder) {
  EXPECT_THAT(pixels_of<std::uint16_t>(images_of(npy("<u2", "(1, 1, 1)", "\1\2"))[0]),
              ElementsAre(513));
  EXPECT_THAT(pixels_of<float>(images_of(npy(">i2", "(1, 1, 2)", "\1\2\xFF\xFE"))[0]),
              ElementsAre(258, -2));
}

TEST_F(Arrays, LabelsAreWholeNumbersTextOrOneHotRows) {
  EXPECT_THAT(labels_of(npy("<i2", "(2,)", "\xFF\xFF\0\1"s)), ElementsAre("-1", "256"));
  EXPECT_THAT(labels_of(npy("<f4", "(2,)", "\0\0\0\0\0\0\0\x40"s)), ElementsAre("0", "2"));
  EXPECT_THAT(labels_of(npy("|S3", "(2,)", "catox\0"s)), ElementsAre("cat", "ox"));
  EXPECT_THAT(labels_of(npy("<U1", "(2,)", "\xE9\0\0\0z\0\0\0"s)), ElementsAre("é", "z"));
  EXPECT_THAT(labels_of(npy("|b1", "(2, 3)", "\0\0\1\1\0\0"s)), ElementsAre("2", "0"));
}

TEST_F(Arrays, UnusableLabelsAreRefusedWithTheCause) {
  EXPECT_THAT([&] { labels_of(npy("|O", "(2,)", "a pickle")); }, fails_with("Python objects"));
  EXPECT_THAT([&] { labels_of(npy("|u1", "(3,)", "abc")); }, fails_with("2 images", "3 labels"));
  EXPECT_THAT([&] { labels_of(npy("|u1", "(2, 2)", "\1\1\1\1")); }, fails_with("not one-hot"));
  EXPECT_THAT([&] { labels_of(npy("<f4", "(1,)", "\0\0\0\x3F"s)); }, fails_with("is 0.5"));
  scratch.write("x_test.npy", npy("|u1", "(2, 1, 1)", "ab"));
  EXPECT_THAT([&] { list("x_test.npy"); }, fails_with("no labels lie beside it"));
}

TEST_F(Arrays, FalseSizesAreRefusedWithoutBeingBelieved) {
  const auto reading = [&](const std::string& bytes, const std::string& name) {
    return [=, this] { images_of(bytes, name); };
  };
  EXPECT_THAT(reading(idx({60'000, 500, 500}, "a"), "a.idx"), fails_with("cut short"));
  EXPECT_THAT(reading(idx({9, 100'000, 100'000}, "a"), "a.idx"), fails_with("100000 x 100000"));
  EXPECT_THAT(reading(idx({~0U, ~0U, ~0U}, "a"), "a.idx"), fails_with("damaged"));
  EXPECT_THAT(reading(idx({1, 1, 1}, "ab"), "a.idx"), fails_with("damaged"));
  EXPECT_THAT(reading(idx({9, 0, 5}, ""), "a.idx"), fails_with("does not hold images"));
  EXPECT_THAT(reading(npy("|u1", "(1, 784)", std::string(784, 'a')), "a.npy"),
              fails_with("(1, 784)"));
  EXPECT_THAT(reading("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "a.npy"), fails_with("header is damaged"));
  EXPECT_THAT(reading("text", "a.npz"), fails_with("not a .npz"));
}

TEST_F(Arrays, FileCutAnywhereIsRefused) {
  for (const auto& [name, whole] : {std::pair("a.npy", npy("|u1", "(1, 2, 2)", "abcd")),
                                    std::pair("a.idx", idx({1, 2, 2}, "abcd"))}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THROW(images_of(whole.substr(0, size), name), Error) << name << size;
    }
  }
}

}  // namespace
}  // namespace cosen
