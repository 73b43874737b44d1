// Work spread over the cores.
#include "kernels/support/workers.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "kernels/support/cpu_quota.hpp"

namespace whitecap::kernels {
namespace {

TEST(Workers, CoverTheRangeOnceAndPassOnFailures) {
  std::vector<std::atomic<int>> visits(1000);
  parallel_for(1000, 7, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; ++begin) ++visits[begin];
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  EXPECT_THROW(parallel_for(100, 1, [](auto, auto) { throw std::length_error("failed"); }), std::length_error);
}

/// The threads of a call whose pieces wait until `expected` threads have come.
std::set<pid_t> threads_of_a_call(int expected) {
  std::mutex mutex;
  std::set<pid_t> seen;
  const auto everyone_came = [&] {
    const std::scoped_lock lock(mutex);
    seen.insert(gettid());
    return std::ssize(seen) >= expected;
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  parallel_for(64 * core_count(), 1, [&](auto, auto) {
    do {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    } while (!everyone_came() && std::chrono::steady_clock::now() < deadline);
  });
  return seen;
}

TEST(Workers, UseEveryCoreAndStayForTheNextCall) {
  const std::set<pid_t> first = threads_of_a_call(core_count());
  EXPECT_EQ(std::ssize(first), core_count());
  EXPECT_EQ(threads_of_a_call(core_count()), first);
}

TEST(Workers, KeepToALimitWhileItLasts) {
  {
    const WorkerLimit one(1);
    const WorkerLimit unchanged(0);
    EXPECT_EQ(worker_count(), 1);
    EXPECT_EQ(threads_of_a_call(1), std::set{gettid()});
    const WorkerLimit two(2);
    EXPECT_EQ(std::ssize(threads_of_a_call(worker_count())), std::min(2, core_count()));
    parallel_for(2, 1, [](auto, auto) { EXPECT_EQ(worker_count(), 1); });
  }
  EXPECT_EQ(worker_count(), core_count());
}

TEST(Workers, KeepToTheCallersAffinity) {
  threads_of_a_call(core_count());
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(threads_of_a_call(1), std::set{gettid()});
  });
}

TEST(Workers, RoundAsTheCallerDoes) {
  threads_of_a_call(core_count());
  std::atomic<int> others = 0;
  std::fesetround(FE_UPWARD);
  parallel_for(64, 1, [&](auto, auto) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    others += std::fegetround() != FE_UPWARD;
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(others, 0);
}

TEST(Workers, ServeNestedAndConcurrentCalls) {
  std::atomic<std::int64_t> total = 0;
  const auto call = [&] {
    for (int repeat = 0; repeat < 200; ++repeat) {
      parallel_for(6, 1, [&](std::int64_t begin, std::int64_t end) {
        for (; begin < end; ++begin) parallel_for(10, 1, [&](std::int64_t a, std::int64_t b) { total += b - a; });
      });
    }
  };
  { const std::array<std::jthread, 3> callers{std::jthread(call), std::jthread(call), std::jthread(call)}; }
  EXPECT_EQ(total, 3 * 200 * 6 * 10);
}

TEST(Workers, WorkOnBothSidesOfAFork) {
  threads_of_a_call(core_count());
  const pid_t child = fork();
  const bool all_came = std::ssize(threads_of_a_call(core_count())) == core_count();
  if (child == 0) _exit(all_came ? 0 : 1);
  EXPECT_TRUE(all_came);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

std::optional<int> quota_of(const std::map<std::string, std::string>& files) {
  const std::string root = testing::TempDir() + "whitecap-quota-" + std::to_string(getpid());
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }
  const std::optional<int> quota = cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheStrictestOfTheGroupAndThoseAboveIt) {
  std::map<std::string, std::string> files{
      {"/proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"},
      {"/proc/self/cgroup", "0::/pod/job"},
      {"/sys/fs/cgroup/other/cpu.max", "100000 100000"},
      {"/sys/fs/cgroup/pod/job/cpu.max", "max 100000"}};
  EXPECT_EQ(quota_of(files), std::nullopt);
  files["/sys/fs/cgroup/pod/job/cpu.max"] = "800000 100000";
  EXPECT_EQ(quota_of(files), 8);
  files["/sys/fs/cgroup/pod/cpu.max"] = "125000 50000";
  EXPECT_EQ(quota_of(files), 3);
  files["/proc/self/cgroup"] = "0::/";
  files["/sys/fs/cgroup/cpu.max"] = "10000 100000";
  EXPECT_EQ(quota_of(files), 1);
  EXPECT_EQ(quota_of({}), std::nullopt);
}

TEST(CpuQuota, IsFoundInAContainerOfVersion1) {
  std::map<std::string, std::string> files{
      {"/proc/self/mountinfo", "37 36 0:33 /docker/f00 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct"},
      {"/proc/self/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/f00\n0::/"},
      {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
      {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1"}};
  EXPECT_EQ(quota_of(files), std::nullopt);
  files["/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us"] = "400000";
  EXPECT_EQ(quota_of(files), 4);
}

}  // namespace
}  // namespace whitecap::kernels
