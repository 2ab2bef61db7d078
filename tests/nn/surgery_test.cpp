#include "nn/surgery.h"

#include <gtest/gtest.h>

#include "nn/catalogue.h"

namespace cosen {
namespace {

TEST(Surgery, ABodyAndItsHeadJoinToTheSameNetwork) {
  const Network network = make_network("resnet18", {64, 96, 3}, 5);
  const int pool = network.last() - 1;
  const Network head = head_of(network, pool);
  EXPECT_EQ(head.input, (Shape{2, 3, 512}));
  EXPECT_EQ(Shapes(head)[head.last()], (Shape{1, 1, 5}));
  EXPECT_EQ(join(body_of(network, pool), head), network);
}

}  // namespace
}  // namespace cosen
