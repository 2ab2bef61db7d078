#include <algorithm>
#include <array>

#include "core/fail.h"
#include "core/files.h"
#include "core/names.h"
#include "core/parallel.h"
#include "core/random.h"
#include "support/scratch.h"

namespace cosen {
namespace {

const std::array<std::string, 2> lesions{"melanoma", "nevus"};

TEST(Names, KnownNameGivesItsPosition) { EXPECT_EQ(find_name(lesions, "nevus", "class", ""), 1); }

TEST(Names, TypoSuggestsTheNearestName) {
  EXPECT_THAT([] { find_name(lesions, "melanomma", "class", "costs.csv, row 4"); },
              fails_with("costs.csv, row 4: no class is named \"melanomma\". "
                         "Did you mean \"melanoma\"?"));
}

TEST(Names, StrangeNameListsTheChoices) {
  EXPECT_THAT([] { find_name(lesions, "cat", "class", "--min-recall"); },
              fails_with("Choose from melanoma, nevus."));
}

TEST(RandomStream, DependsOnSeedPurposeAndIndexAlone) {
  const auto first = random_stream(1, "split", 2)();
  EXPECT_EQ(first, random_stream(1, "split", 2)());
  EXPECT_NE(first, random_stream(1 + (1ULL << 40U), "split", 2)());
  EXPECT_NE(first, random_stream(1, "shuffle", 2)());
  EXPECT_NE(first, random_stream(1, "split", 3)());
}

TEST(Files, AtomicWriteReplacesTheContentAndLeavesNothingElse) {
  const Scratch scratch;
  write_atomically(scratch.write("a", "old and long"), "new");
  EXPECT_EQ(MappedFile(scratch / "a").bytes(), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.root()), {}), 1);
}

TEST(Files, ErrorsNameTheFile) {
  const Scratch scratch;
  EXPECT_THAT([&] { MappedFile(scratch / "gone"); }, fails_with("gone", "No such file"));
  EXPECT_THAT([&] { MappedFile(scratch.root()); }, fails_with("is not a file"));
  EXPECT_THAT([&] { write_atomically(scratch / "no/a", ""); }, fails_with("no/a", "written"));
}

TEST(ParallelFor, RunsEachIndexOnce) {
  std::vector<int> runs(1000);
  parallel_for(runs.size(), [&](std::size_t index) { ++runs[index]; });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(ParallelFor, HandsAnExceptionToTheCaller) {
  const auto job = [](std::size_t index) {
    if (index == 7) fail("job {}", index);
  };
  EXPECT_THAT([&] { parallel_for(100, job); }, fails_with("job 7"));
}

TEST(ThreadLimit, EndsWithItsScope) {
  const int before = thread_count();
  {
    const ThreadLimit limit(before + 1);
    EXPECT_EQ(thread_count(), before + 1);
  }
  EXPECT_EQ(thread_count(), before);
}

}  // namespace
}  // namespace cosen
