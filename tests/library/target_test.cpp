// Targets as text: what whitecap info prints for any card is a target, with that card's limits.
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using library::target_from_text;
using library::target_text;

// From the tables of NVIDIA's programming guide and AMD's hardware specifications.
TEST(Targets, HaveTheLimitsThatTheirVendorsDocument) {
  const std::vector<std::tuple<const char*, int, int, int>> cards{
      {"sm_70", 96, 1, 32},   {"sm_87", 163, 1, 32}, {"sm_100", 227, 8, 32}, {"sm_103", 227, 8, 32},
      {"sm_110", 227, 8, 32}, {"sm_120", 99, 8, 32}, {"sm_121", 99, 8, 32},  {"gfx908", 64, 1, 64},
      {"gfx950", 160, 1, 64}, {"gfx1151", 64, 1, 32}};
  for (const auto& [name, shared_kib, cluster, wave] : cards) {
    const kernels::Target target = target_from_text(name);
    EXPECT_EQ(std::tuple(target.shared_bytes, target.max_cluster, target.wave),
              std::tuple(shared_kib << 10, cluster, wave))
        << name;
  }
}

TEST(Targets, AKnownCardIsPrintedAsStoredWisdomNamesIt) {
  const std::string text = "sm_90,multiprocessors=132,cache=60,bandwidth=16";
  EXPECT_EQ(target_text(target_from_text(text)), text);
}

TEST(Targets, AnUnknownCardsTextHoldsItsLimitsAndGetsPlans) {
  for (const std::string text :
       {"sm_130,multiprocessors=200,cache=256,bandwidth=30,shared=232448,multiprocessor_shared=233472,f64_slowdown=2",
        "sm_61,multiprocessors=28,cache=2,bandwidth=9,shared=49152,f64_slowdown=32",
        "gfx90c,multiprocessors=8,cache=1,bandwidth=8,multiprocessor_threads=2560",
        "spirv,multiprocessors=2,cache=32,bandwidth=6,wave=16,threads=512,shared=32768"}) {
    EXPECT_EQ(target_text(target_from_text(text)), text);
    EXPECT_THAT(explain(Problem{.axes = {{4096, 1, 1}}}.view(), text), testing::HasSubstr("pass 1"));
  }
  EXPECT_EQ(target_from_text("sm_130,cache=1").max_cluster, 8);
  EXPECT_EQ(target_from_text("sm_88,cache=1").max_cluster, 1);
}

TEST(Targets, TheDevicesOwnTextPlansAsTheDeviceDoes) {
  const Context context;
  const Problem problem{.axes = {{256, 256, 256}, {256, 1, 1}}, .batch_axes = {{100, 65536, 65536}}};
  const std::string text = target_text(library::context_of(context.get())->driver().description().target);
  EXPECT_EQ(explain(problem.view(), text), Plan(context, problem).describe()) << text;
}

TEST(Targets, SenselessTextIsQuoted) {
  for (const auto& [text, phrase] :
       std::vector<std::pair<const char*, const char*>>{{"sm_91", "no target \"sm_91\""},
                                                        {"gfx9 -x,cache=1", "no target \"gfx9 -x\""},
                                                        {"sm_90,wave=48", "wave=48"},
                                                        {"sm_90,shared=1", "shared=1"},
                                                        {"sm_80,cluster=2", "cluster=2"},
                                                        {"sm_90,colour=2", "colour=2"}}) {
    EXPECT_THAT([text = text] { target_from_text(text); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(phrase)));
  }
}

}  // namespace
}  // namespace whitecap::test
