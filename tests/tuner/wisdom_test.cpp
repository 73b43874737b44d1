// The wisdom format, and files of it.
#include "plan/search/wisdom.hpp"

#include <sys/stat.h>

#include <fstream>

#include "library/fft/wisdom_file.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

namespace fs = std::filesystem;
using plan::parse_wisdom;
using plan::Wisdom;
using testing::HasSubstr;

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

constexpr const char* sample_file = WHITECAP_FORMATS "/wisdom-1.txt";

std::string sample() { return contents(sample_file); }

std::string sample_of_version_2() { return contents(WHITECAP_FORMATS "/wisdom-2.txt"); }

/// What the sample of version 1 is written back as.
std::string migrated_sample() { return sample_of_version_2().replace(sample().find("1, with"), 1, "1"); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Wisdom one_entry(const std::string& device, const std::string& pass = "stages 8") {
  return {.entries = {{{device, "cpu", "c2c f32 8:1:1", "in place"}, {{plan::parse_choice(pass)}}}}};
}

/// Texts that are not wisdom, and what the message says of each.
std::vector<std::pair<std::string, std::string>> bad_texts() {
  return {{"(fftw-3.3.10 fftw_wisdom\n)\n", "does not begin with \"whitecap wisdom \""},
          {"# My notes\n", "does not begin"},
          {replaced(sample(), "wisdom 1", "wisdom 3"), "version 3"},
          {sample().substr(0, sample().size() - 30), "stops before"},
          {replaced(sample(), "end\n\n#", "\n#"), "line 12: a second \"device\""},
          {replaced(sample(), "request  in place\n", ""), "no \"request\""},
          {replaced(sample(), "measured 140", "mesured 140"), "line 19: there is no field \"mesured\""},
          {replaced(sample(), "  in place", ""), "has no value"},
          {replaced(sample(), "measured 140", "packing 0\nmeasured 140"), "the packing \"0\" is not a positive number"},
          {sample() + std::string(512, '\0'), "zero bytes"},
          {std::string("\xff\xfew\0h\0", 6), "UTF-16"}};
}

TEST(WisdomText, TheSampleOfVersion1HasTheKeysOfItsProblems) {
  const Wisdom wisdom = parse_wisdom(sample());
  ASSERT_EQ(wisdom.entries.size(), 3U);
  const auto on_h200 = [&](const plan::Problem& problem, const plan::Request& request) {
    return wisdom.entries.at(plan::wisdom_key("NVIDIA H200", "sm_90,multiprocessors=132,cache=60,bandwidth=16",
                                              wisdom_name(problem), request));
  };
  const Wisdom::Entry frames = on_h200(
      {.axes = {{1920, 1, 1}, {1080, 1920, 1920}}, .batch = {{4, 4147200, 4147200}, {2, 2073600, 2073600}}}, {});
  const plan::Choice first{.stages = {{{{15}}}, {{{16}}}, {{{8}}}}, .threads = 128, .resident = 8};
  const plan::Choice second{{{{{12}}}, {{{10}}}, {{{9}}, true}}, {16}, 2, 480, 2};
  EXPECT_EQ(frames.passes, (plan::Choices{first, second}));
  const plan::Problem real{plan::Kind::r2c, kernels::Scalar::bf16, {{100, 1, 1}}, {{1, 102, 51}}, false, true};
  EXPECT_THAT(on_h200(real, {.in_place = true}).passes, testing::IsEmpty());

  const plan::Problem cosine{.kind = plan::Kind::r2r,
                             .precision = kernels::Scalar::f64,
                             .axes = {{30, 40, -40, plan::Symmetry::dst1}, {40, 1, 1, plan::Symmetry::dct4}},
                             .overwrite_input = true};
  EXPECT_EQ(plan::wisdom_key("AMD  Instinct MI300X ", "gfx942,multiprocessors=304,cache=256,bandwidth=7",
                             wisdom_name(cosine), {.workspace_limit = 1 << 20}),
            wisdom.entries.begin()->first);
  EXPECT_EQ(plan::print_wisdom(wisdom), migrated_sample());
}

TEST(WisdomText, TheSampleOfVersion2HasTheSameEntries) {
  const Wisdom wisdom = parse_wisdom(sample_of_version_2());
  EXPECT_EQ(wisdom.entries, parse_wisdom(sample()).entries);
  EXPECT_EQ(plan::print_wisdom(wisdom), sample_of_version_2());
  EXPECT_EQ(parse_wisdom(sample() + sample_of_version_2() + sample()).entries.begin()->second.passes,
            wisdom.entries.begin()->second.passes);
}

TEST(WisdomText, EveryWordOfVersion1IsMigrated) {
  const std::vector<std::pair<std::string, std::string>> lines{
      {"stages copy | 12 | 7 rader 7' | 12' | copy, 3 wide, 252 threads, 3 resident",
       "stages=copy/12/7+rader+7i/12i/copy widths=3 cluster=1 threads=252 resident=3"},
      {"stages chirp 8 || 4 bluestein 4' | 8r' turn, 2x16 wide, clusters of 8 x 1 thread, 1 resident",
       "stages=chirp+8//4+bluestein+4i/8ri+turn widths=2x16 cluster=8 threads=1 resident=1"}};
  for (const auto& [old_line, new_line] : lines) {
    EXPECT_EQ(plan::print_choice(plan::parse_version_1_choice(old_line)), new_line);
    EXPECT_EQ(plan::parse_choice(new_line), plan::parse_version_1_choice(old_line));
  }
  for (const char* strange :
       {"stages 8 | , 1 wide, 2 threads, 1 resident", "stages=8 widths=1 cluster=1 threads=0 resident=1",
        "stages=8 widths=1 cluster=1 threads=2 resident=1 ring=4"}) {
    EXPECT_EQ(plan::parse_version_1_choice(strange).unknown, strange);
    EXPECT_EQ(plan::parse_choice(strange).unknown, strange);
  }
}

TEST(WisdomText, ReadsAlikeHoweverItWasSaved) {
  const std::string mark = "\xef\xbb\xbf";
  const Wisdom clean = parse_wisdom(sample());
  for (const std::string& text :
       {mark + sample(), mark + replaced(sample(), "\n", "\r\n"), replaced(sample(), "\n", "\r"),
        sample().substr(0, sample().size() - 1), replaced(sample(), "\npass     ", " \n\n  pass\t"),
        replaced(sample(), ", 1", ",\u00a01")}) {
    EXPECT_EQ(parse_wisdom(text), clean);
  }
}

TEST(WisdomText, InJoinedFilesTheLaterEntryWins) {
  const std::string first = plan::print_wisdom(one_entry("card", "stages 2 | 4"));
  EXPECT_EQ(parse_wisdom(first + "\xef\xbb\xbf" + plan::print_wisdom(one_entry("card"))), one_entry("card"));
}

TEST(WisdomText, HookedAndPaddedProblemsDoNotShareAPlainOnesKey) {
  const plan::Problem plain{.axes = {{8, 1, 1}}};
  plan::Problem padded = plain;
  padded.axes[0].input_length = 4;
  EXPECT_TRUE(plan::is_tunable(plain));
  EXPECT_FALSE(plan::is_tunable(padded));
  EXPECT_FALSE(plan::is_tunable({.axes = plain.axes, .load_hook = true}));
}

class WisdomFile : public testing::Test {
 protected:
  void write(const std::string& text) const { std::ofstream(path, std::ios::binary) << text; }

  FreshCache cache;
  const fs::path path = cache.folder / "shared wisdom";
  Setting named{"WHITECAP_WISDOM", path};
};

TEST_F(WisdomFile, LiesInTheCacheUnlessTheEnvironmentSaysOtherwise) {
  EXPECT_EQ(wisdom_file(Context("cpu")), path);
  const Setting unset("WHITECAP_WISDOM", std::nullopt);
  EXPECT_EQ(wisdom_file(Context("cpu")), cache.folder / "wisdom.txt");
  const Setting none("WHITECAP_WISDOM", "none");
  EXPECT_EQ(wisdom_file(Context("cpu")), "");
  EXPECT_REFUSED(whitecap_wisdom_save(Context("cpu").get(), nullptr), WHITECAP_UNAVAILABLE, "WHITECAP_WISDOM");
}

TEST_F(WisdomFile, ABadOneIsIgnoredNamedAndNeverOverwritten) {
  for (const auto& [text, cause] : bad_texts()) {
    write(text);
    const Context context("cpu");
    EXPECT_REFUSED(whitecap_wisdom_load(context.get(), path.c_str()), WHITECAP_INVALID_ARGUMENT, cause);
    EXPECT_THROW(import_wisdom(context, text), Error);
    EXPECT_EQ(export_wisdom(context), "whitecap wisdom 2\n");
    import_wisdom(context, sample());
    EXPECT_REFUSED(whitecap_wisdom_save(context.get(), nullptr), WHITECAP_INVALID_ARGUMENT, path.string());
    EXPECT_EQ(contents(path), text);
  }
}

TEST_F(WisdomFile, APipeAHugeFileAndAMissingOneAreRefusedAtOnce) {
  const Context context("cpu");
  EXPECT_REFUSED(whitecap_wisdom_load(context.get(), path.c_str()), WHITECAP_UNAVAILABLE, "No such file");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_REFUSED(whitecap_wisdom_load(context.get(), path.c_str()), WHITECAP_INVALID_ARGUMENT, "not a regular file");
  EXPECT_REFUSED(whitecap_wisdom_save(context.get(), nullptr), WHITECAP_INVALID_ARGUMENT, "not a regular file");
  fs::remove(path);
  write(sample());
  fs::resize_file(path, std::uintmax_t{1} << 32);
  EXPECT_REFUSED(whitecap_wisdom_load(context.get(), path.c_str()), WHITECAP_LIMIT_EXCEEDED, "16 MiB");
}

TEST_F(WisdomFile, KeepsItsEntriesCommentsPermissionsAndLinks) {
  write(sample());
  fs::permissions(path, fs::perms{0664});
  const fs::path link = cache.folder / "link";
  fs::create_symlink(path, link);
  library::add_to_wisdom_file(link, one_entry("zeta"));
  EXPECT_THAT(contents(path), testing::AllOf(testing::StartsWith(migrated_sample()), HasSubstr("zeta")));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0664});
  EXPECT_TRUE(fs::is_symlink(link));
}

TEST_F(WisdomFile, ConcurrentWritersLoseNothing) {
  std::vector<pid_t> children;
  for (int child = 0; child < 4; ++child) {
    children.push_back(start_child([&] {
      on_threads(2, [&](int thread) {
        for (int turn = 0; turn < 8; ++turn) {
          library::add_to_wisdom_file(path, one_entry(std::to_string(100 * child + 10 * thread + turn)));
          library::read_wisdom_file(path);
        }
      });
      return !HasFailure();
    }));
  }
  for (const pid_t child : children) EXPECT_TRUE(succeeded(child));
  EXPECT_EQ(library::read_wisdom_file(path).entries.size(), 64U);
}

TEST_F(WisdomFile, SavingDoesNotUndoWhatAnotherWriterHasFoundSince) {
  library::add_to_wisdom_file(path, one_entry("card", "old"));
  const Context context("cpu");
  import_wisdom(context, plan::print_wisdom(one_entry("other card")));
  library::add_to_wisdom_file(path, one_entry("card", "new"));
  save_wisdom(context, path);
  Wisdom expected = one_entry("card", "new");
  expected.merge(one_entry("other card"));
  EXPECT_EQ(library::read_wisdom_file(path), expected);
}

}  // namespace
}  // namespace whitecap::test
