#include "model/safetensors.h"

#include <gtest/gtest.h>

#include "support/scratch.h"

namespace cosen {
namespace {

using namespace std::string_literals;

std::string file_of(const std::string& header, const std::string& data) {
  std::string length(8, '\0');
  for (int i = 0; i < 8; ++i) length[i] = static_cast<char>(header.size() >> (8 * i));
  return length + header + data;
}

std::string entry(const std::string& type, const std::string& shape, const std::string& offsets) {
  return R"({"data_offsets":[)" + offsets + R"(],"dtype":")" + type + R"(","shape":[)" + shape +
         "]}";
}

auto reading(const std::string& bytes) {
  return [bytes] { to_weights(parse_safetensors(bytes, "w.safetensors")); };
}

TEST(Safetensors, EveryFloatTypeIsReadAndCountersAreSkipped) {
  const std::string bytes = file_of(
      R"({"half":)" + entry("F16", "2", "0,4") + R"(,"brain":)" + entry("BF16", "1", "4,6") +
          R"(,"single":)" + entry("F32", "1,1", "6,10") + R"(,"double":)" +
          entry("F64", "", "10,18") + R"(,"batches":)" + entry("I64", "", "18,26") + "}",
      "\x00\x3c\x00\xc1"s + "\x00\x40"s + "\x00\x00\x00\x3f"s + "\0\0\0\0\0\0\x10\xc0"s +
          std::string(8, '\1'));
  const Weights expected{{"half", {{2}, {1, -2.5}}},
                         {"brain", {{1}, {2}}},
                         {"single", {{1, 1}, {0.5}}},
                         {"double", {{}, {-4}}}};
  EXPECT_EQ(to_weights(parse_safetensors(bytes, "w")), expected);
}

TEST(Safetensors, WrittenBytesFollowTheFormatWithDoublesFirst) {
  const Weights weights{{"a", {{1}, {1}}}};
  Safetensors content = to_safetensors(weights);
  content.tensors["b"] = {"F64", {1}, "12345678"};
  content.metadata["k"] = "v";
  const std::string header = R"({"__metadata__":{"k":"v"},"a":)" + entry("F32", "1", "8,12") +
                             R"(,"b":)" + entry("F64", "1", "0,8") + "}";
  const std::string padding((8 - header.size() % 8) % 8, ' ');
  EXPECT_EQ(serialise(content), file_of(header + padding, "12345678\x00\x00\x80\x3f"s));
}

TEST(Safetensors, EveryCutIsRefused) {
  const std::string bytes = file_of(R"({"a":)" + entry("F32", "2", "0,8") + "}", "12345678");
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT(reading(bytes.substr(0, size)), fails_with("w.safetensors")) << size;
  }
}

TEST(Safetensors, SizesThatDoNotMatchTheBytesAreRefused) {
  for (const std::string& tensor :
       {entry("F32", "2", "0,4"), entry("F32", "100000,100000", "0,4"),
        entry("F32", "-1,-1", "0,4"), entry("F32", "4611686018427387905", "0,4"),
        entry("F32", "1", "4,0"), entry("F32", "1", "-4,0"), entry("F32", "1", "4,8")}) {
    EXPECT_THAT(reading(file_of(R"({"a":)" + tensor + "}", "1234")), fails_with("\"a\"")) << tensor;
  }
}

TEST(Safetensors, TensorsCannotClaimMoreBytesThanTheFileHas) {
  const std::string tensor = entry("F32", "1", "0,4");
  EXPECT_THAT(reading(file_of(R"({"a":)" + tensor + R"(,"b":)" + tensor + "}", "1234")),
              fails_with("4 bytes of data for 8"));
}

TEST(Safetensors, OtherFormatsAndBrokenHeadersAreNamed) {
  EXPECT_THAT(reading("PK\3\4 a PyTorch checkpoint"), fails_with("another format"));
  EXPECT_THAT(reading("\xff\xff\xff\xff\xff\xff\xff\x7f{}"), fails_with("header is longer"));
  EXPECT_THAT(reading(file_of(R"({"a":7})", "")), fails_with("header is damaged"));
  const std::string nested = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_THAT(reading(file_of(R"({"a":)" + nested + "}", "")), fails_with("header is damaged"));
}

}  // namespace
}  // namespace cosen
