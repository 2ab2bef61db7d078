#include "core/resources.h"

#include <cmath>

#include "support/scratch.h"

namespace cosen {
namespace {

class Memory : public testing::Test {
 protected:
  Memory() {
    root.write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n");
  }

  Scratch root;
};

TEST_F(Memory, WithoutALimitItIsWhatTheMachineHasAvailable) {
  root.write("proc/self/cgroup", "0::/user\n");
  root.write("sys/fs/cgroup/user/memory.max", "max\n");
  EXPECT_EQ(available_memory(root.root()), 8000 * 1024);
}

TEST_F(Memory, TheTightestGroupAboveTheProcessDecidesAndCachedFilesAreFree) {
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "7000\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\n");
  EXPECT_EQ(available_memory(root.root()), 4000);
}

TEST_F(Memory, AContainerOfTheFirstVersionSeesItsGroupAtTheMount) {
  root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
  root.write("sys/fs/cgroup/memory/memory.stat", "cache 9\nrss 1\ntotal_rss 500\n");
  EXPECT_EQ(available_memory(root.root()), 5500);
}

TEST(CoreQuota, TheTightestGroupDecides) {
  const Scratch root;
  root.write("proc/self/cgroup", "0::/pod/container\n");
  root.write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  EXPECT_EQ(core_quota(root.root()), HUGE_VAL);
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(core_quota(root.root()), 2.5);
}

TEST(CoreQuota, TheFirstVersionKeepsQuotaAndPeriodApart) {
  const Scratch root;
  root.write("proc/self/cgroup", "6:cpuset:/\n5:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(core_quota(root.root()), HUGE_VAL);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(core_quota(root.root()), 4);
}

}  // namespace
}  // namespace cosen
