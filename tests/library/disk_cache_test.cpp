// The disk cache under crowds, kills, damage, full disks and other users.
#include "library/compile/disk_cache.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

namespace fs = std::filesystem;
using library::DiskCache;

constexpr uid_t nobody = 65534;

std::string value_of(int number) { return std::string(5000 + number, static_cast<char>('a' + number % 26)); }

/// In a child: lets no file grow past a size, as on a full disk.
void limit_files_to(rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

class Disk : public testing::Test {
 protected:
  FreshCache fresh;
  DiskCache cache{fresh.folder / "new" / "cache", 1 << 20};
  fs::path file = cache.file_of("key");

  void SetUp() override {
    ASSERT_FALSE(cache.write("key", "value"));
    ASSERT_EQ(cache.read("key"), "value");
  }
  void overwrite(const std::string& bytes) const { std::ofstream(file, std::ios::binary) << bytes; }
};

TEST_F(Disk, KeysThatAgreeUpToAZeroByteShareAFileButNoValue) {
  const std::string first("name\0one", 8);
  const std::string second("name\0two", 8);
  ASSERT_FALSE(cache.write(first, "1"));
  EXPECT_TRUE(fs::exists(cache.file_of("name")));
  EXPECT_EQ(cache.read(first), "1");
  EXPECT_EQ(cache.read(second), std::nullopt);
}

TEST_F(Disk, WhatItCreatesIsPrivate) {
  for (const auto& entry : fs::recursive_directory_iterator(fresh.folder)) {
    EXPECT_EQ(entry.status().permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none) << entry;
  }
}

TEST_F(Disk, EveryTruncationAndFlippedByteIsAMiss) {
  const std::string good = library::encode_cache_file("key", "value");
  for (std::size_t at = 0; at < good.size(); ++at) {
    overwrite(good.substr(0, at));
    EXPECT_EQ(cache.read("key"), std::nullopt) << "cut at " << at;
    std::string flipped = good;
    flipped[at] ^= 4;
    overwrite(flipped);
    EXPECT_EQ(cache.read("key"), std::nullopt) << "flipped at " << at;
  }
  EXPECT_FALSE(cache.write("key", "value"));
  EXPECT_EQ(cache.read("key"), "value");
}

TEST_F(Disk, AFileOfVersion1StillOpens) {
  const fs::path stored = cache.folder() / "d" / "d779a154f6b29c15.whitecap";
  fs::create_directories(stored.parent_path());
  fs::copy_file(WHITECAP_FORMATS "/kernel-1.whitecap", stored);
  fs::permissions(stored, fs::perms::owner_read);
  EXPECT_EQ(cache.read("compiler\ntarget options\nsource\n"), "binary\n");
}

#ifdef __GLIBCXX__
// Version 1's first writer used libstdc++'s hash.
TEST_F(Disk, KeysOfEveryLengthHaveTheNamesOfVersion1) {
  for (std::string key; key.size() < 40; key += static_cast<char>(251 - 7 * key.size()))
    EXPECT_EQ(std::stoull(cache.file_of(key).stem(), nullptr, 16), std::hash<std::string>{}(key)) << key.size();
}
#endif

TEST_F(Disk, AnotherKeysFileIsAMiss) {
  overwrite(library::encode_cache_file("keyv", "alue"));
  EXPECT_EQ(cache.read("key"), std::nullopt);
}

TEST_F(Disk, AFileThatOthersCanWriteIsNeverLoaded) {
  for (const mode_t mode : {0620, 0602}) {
    chmod(file.c_str(), mode);
    EXPECT_EQ(cache.read("key"), std::nullopt);
  }
  chmod(file.c_str(), 0644);
  EXPECT_EQ(cache.read("key"), "value");
  if (chown(file.c_str(), nobody, nobody) == 0) {
    EXPECT_EQ(cache.read("key"), std::nullopt);
  }
}

TEST_F(Disk, LinksAndPipesAreMisses) {
  fs::rename(file, fresh.folder / "elsewhere");
  fs::create_symlink(fresh.folder / "elsewhere", file);
  EXPECT_EQ(cache.read("key"), std::nullopt);
  fs::remove(file);
  mkfifo(file.c_str(), 0600);
  EXPECT_TRUE(succeeded(start_child([&] { return !cache.read("key"); })));
}

TEST_F(Disk, SixteenProcessesSeeOnlyWholeFiles) {
  std::vector<pid_t> children;
  for (int child = 0; child < 16; ++child) {
    children.push_back(start_child([&] {
      for (int round = 0; round < 200; ++round) {
        // The first key is never evicted or absent, so a reader would notice any write that was not atomic.
        const DiskCache roomy(fresh.folder / "roomy", 1 << 30);
        if (roomy.write("key", value_of(0)) || roomy.read("key") != value_of(0)) return false;
        const int number = (round * 7 + child) % 400;
        const std::string key = std::to_string(number);
        static_cast<void>(cache.write(key, value_of(number)));
        if (cache.read(key).value_or(value_of(number)) != value_of(number)) return false;
      }
      return true;
    }));
  }
  for (const pid_t child : children) EXPECT_TRUE(succeeded(child));
  EXPECT_LE(cache.usage().bytes, (1 << 20) + 16 * 6000);
}

TEST_F(Disk, AKillDuringAWriteLeavesTheOldFile) {
  EXPECT_FALSE(succeeded(start_child([&] {
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    limit_files_to(1000);
    return cache.write("key", value_of(1)) || true;
  })));
  EXPECT_EQ(cache.read("key"), "value");
  EXPECT_EQ(cache.usage().files, 2);
  EXPECT_FALSE(cache.clear());
  EXPECT_TRUE(fs::is_empty(file.parent_path()));
}

TEST_F(Disk, AFullDiskLosesNothingAndLeavesNothing) {
  EXPECT_TRUE(succeeded(start_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    limit_files_to(100);
    return cache.write("key", value_of(1)) && cache.write("key", std::string(200, 'x'));
  })));
  EXPECT_EQ(cache.read("key"), "value");
  EXPECT_EQ(cache.usage().files, 1);
}

TEST_F(Disk, AReadOnlyCacheIsRead) {
  const auto permit = [&](mode_t mode) {
    chmod(fresh.folder.c_str(), mode);
    for (const auto& entry : fs::recursive_directory_iterator(fresh.folder)) chmod(entry.path().c_str(), mode);
  };
  permit(0555);
  EXPECT_TRUE(succeeded(start_child([&] {
    if (geteuid() == 0 && setuid(nobody) != 0) return false;  // Root may write anywhere.
    return cache.write("key", "other") && cache.clear() && cache.read("key") == "value";
  })));
  permit(0700);
}

TEST_F(Disk, EvictionKeepsWhatIsUsedAndWhatIsNotOurs) {
  const fs::path foreign = file.parent_path() / "notes.whitecap";
  std::ofstream(foreign) << value_of(0);
  for (int number = 0; number < 1000; ++number) {
    ASSERT_FALSE(cache.write(std::to_string(number), value_of(number)));
    fs::last_write_time(cache.file_of(std::to_string(number)),
                        fs::file_time_type::clock::now() - std::chrono::seconds(2));
    if (number == 0) fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
    ASSERT_EQ(cache.read("key"), "value");
  }
  EXPECT_THAT(cache.usage().bytes, testing::AllOf(testing::Gt(1 << 19), testing::Le(1 << 20)));
  EXPECT_FALSE(cache.clear());
  EXPECT_EQ(cache.usage().files, 0);
  EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(Disk, TheFolderFollowsTheEnvironmentAndNoHomeMeansNoCache) {
  const Setting named("WHITECAP_CACHE_DIR", std::nullopt);
  const Setting caches("XDG_CACHE_HOME", "relative");
  {
    const Setting home("HOME", fresh.folder);
    EXPECT_THAT(text_of(whitecap_cache_describe), testing::StartsWith(fresh.folder / ".cache/whitecap: 0 kernels"));
  }
  for (const std::optional<std::string>& missing :
       {std::optional<std::string>(), std::optional((fresh.folder / "gone").string())}) {
    const Setting home("HOME", missing);
    EXPECT_TRUE(DiskCache::from_environment().write("key", "value"));
    EXPECT_THAT(text_of(whitecap_cache_describe), testing::HasSubstr("no home directory"));
    const Context context;
    const Job job(context, 1);
    check(job.run(Job::plan(context)));
    EXPECT_TRUE(job.is_right());
  }
  const Setting limit("WHITECAP_CACHE_MIB", "1G");
  EXPECT_REFUSED(whitecap_cache_clear(), WHITECAP_INVALID_ARGUMENT, "WHITECAP_CACHE_MIB is \"1G\"");
}

}  // namespace
}  // namespace whitecap::test
