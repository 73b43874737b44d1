// The stated accuracy, over every length, random problems, and the inputs that have broken other libraries.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/accuracy/huge_cases.hpp"
#include "tests/accuracy/random_case.hpp"
#include "tests/accuracy/sweep.hpp"
#include "tests/accuracy/verify.hpp"

namespace whitecap::accuracy {
namespace {

using namespace std::complex_literals;
using std::to_string;

bool is_checked() { return executor().targets().size() > 1; }

void expect_accurate_everywhere(const std::vector<std::string>& lines) { expect_accurate(on_every_target(lines)); }

/// Runs the lines one after another on each target, and compares with values that were worked out by hand.
void expect_result(const std::vector<std::string>& lines, const Signal& input, const Signal& expected, double limit) {
  for (const std::string& target : executor().targets()) {
    Signal values = input;
    for (const std::string& line : lines) values = run(executor(), parse_case(line + " target=" + target), values);
    EXPECT_LE(reference::compare(values, expected).relative(), limit) << lines[0] << " target=" << target;
  }
}

Signal times(Signal values, long double factor) {
  for (Complex& value : values) value *= factor;
  return values;
}

class EveryLength : public testing::TestWithParam<std::string> {};

// Under the checker, a Fourier length runs in both precisions, on a real target and a tiny one. Elsewhere they take
// turns. On a device each length costs a compilation, so the long run is left to scripts/sweep.
TEST_P(EveryLength, IsAccurate) {
  const std::string& kind = GetParam();
  const bool r2r = kind.starts_with("d");
  const Range lengths = range_from_environment("WHITECAP_TEST_LENGTHS", {1, is_checked() ? 1024 : 128});
  const std::vector<std::string> targets = executor().targets();
  std::vector<Case> cases;
  for (std::int64_t n = std::max<std::int64_t>(lengths.first, kind == "dct1" ? 2 : 1); n <= lengths.last; ++n) {
    const std::uint64_t turn = n * 2654435761U >> 8;  // So that no choice follows the length's factors.
    for (int variant = 0; variant < (is_checked() && !r2r ? 2 : 1); ++variant) {
      const std::string precision = (turn + variant) % 2 == 0 ? " f32" : " f64";
      cases.push_back(parse_case((r2r ? "r2r" : kind) + precision + " axes=" + to_string(n) + (r2r ? ":" + kind : "") +
                                 " batch=3" + (kind == "c2c" && turn / 2 % 2 == 0 ? " inverse" : "") +
                                 (turn / 4 % 4 == 0 ? " in-place" : "") +
                                 " target=" + targets[(variant + turn / 16) % 4 % targets.size()]));
    }
  }
  expect_accurate(cases);
}

INSTANTIATE_TEST_SUITE_P(Kinds, EveryLength,
                         testing::Values("c2c", "r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3",
                                         "dst4"),
                         [](const auto& info) { return info.param; });

Range random_seeds(std::int64_t usual_count) { return range_from_environment("WHITECAP_TEST_SEEDS", {1, usual_count}); }

std::vector<Case> random_cases(Range seeds, std::int64_t elements) {
  std::vector<Case> cases;
  for (std::int64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    cases.push_back(random_case(seed, elements, executor().targets()));
  }
  return cases;
}

// A long run reports as it goes, so it can be stopped at any time.
TEST(RandomProblems, SmallOnesAreAccurate) {
  constexpr std::int64_t at_once = 2000;
  const Range seeds = random_seeds(is_checked() ? 2000 : 300);
  for (std::int64_t first = seeds.first; first <= seeds.last; first += at_once) {
    expect_accurate(random_cases({first, std::min(first + at_once - 1, seeds.last)}, 4000));
  }
}

TEST(RandomProblems, LargeOnesAreAccurate) { expect_accurate(random_cases(random_seeds(60), 200'000)); }

TEST(RandomProblems, AnyLayoutInPlaceIsRightOrRefused) {
  std::vector<Case> cases = random_cases(random_seeds(is_checked() ? 500 : 100), 1000);
  std::erase_if(cases, [](const Case& test) { return test.in_place; });
  for (Case& test : cases) test.in_place = true;
  expect_accurate(cases, Refusals::any);
}

// Short enough to run under compute-sanitizer. A long axis in place with no workspace can only run in a cluster.
const std::vector<std::string> kernel_forms{
    "c2c f32 axes=8 batch=1000",
    "c2c f32 axes=4096 batch=3 inverse scale=0.5",
    "c2c f64 axes=1001 batch=7 in-place",
    "c2c f32 axes=100:37:37 batch=37:1:1",
    "c2c f32 axes=64,64",
    "c2c f32 axes=256,256 in-place limit=0",
    "c2c f32 axes=32,32,32 batch=16",
    "c2c f64 axes=30000 in-place limit=0",
    "c2r f32 axes=100000 in-place limit=0",
    "c2c f32 axes=343,147 in-place limit=0",
    "c2c f64 axes=20,36,50 in-place",
    "c2c f32 axes=131072 in-place",
    "c2c f32 axes=127 batch=9",
    "c2c f64 axes=1019 batch=2",
    "c2c f32 axes=74,47",
    "c2c f32 axes=30011",
    "c2c f16 axes=360 batch=5 planar-input",
    "c2c bf16 axes=48,50 planar-output input-offset=1",
    "r2c f32 axes=1024 batch=5",
    "r2c f64 axes=243 batch=5 in-place",
    "r2c f32 axes=131072",
    "r2c f32 axes=60,94 input-offset=1",
    "r2c f32 axes=512,512",
    "r2c f32 axes=30011",
    "c2r f32 axes=683 batch=3",
    "c2r f32 axes=1000 batch=5 in-place",
    "c2r f64 axes=35,45",
    "c2r f32 axes=131072",
    "r2r f32 axes=33:dct1,40:dst1",
    "r2r f32 axes=48:dct2,45:dst3",
    "r2r f64 axes=50:dct3,21:dst2",
    "r2r f32 axes=64:dct4,27:dst4 in-place",
};

TEST(KernelForms, OneOfEachIsAccurate) { expect_accurate_everywhere(kernel_forms); }

TEST(KernelForms, AreAllInTheSample) {
  if (!is_checked()) GTEST_SKIP() << "the forms depend on the device";
  std::string plans;
  for (const std::string& line : kernel_forms) plans += executor().describe(parse_case(line + " target=sm_90"));
  for (const char* form :
       {" | ", " || ", "rader", "bluestein", "chirp", "turn", "r'", "-> workspace", "pass 3", "clusters of 7"}) {
    EXPECT_THAT(plans, testing::HasSubstr(form));
  }
}

// Some races need blocks that compete for a multiprocessor, and no sanitizer shows them.
TEST(KernelForms, AreRepeatableOnABusyGpu) {
  if (!executor().is_gpu()) GTEST_SKIP() << "needs a GPU";
  std::vector<Case> cases;
  for (const char* line :
       {"c2c f32 axes=256,256", "c2c f64 axes=32,32,32", "c2c f64 axes=30000 in-place limit=0", "c2c f32 axes=40961",
        "c2c f64 axes=8191", "r2c f32 axes=131072 in-place limit=0", "c2r f32 axes=200,300 in-place",
        "c2c f32 axes=4096", "c2c f32 axes=131072 in-place limit=0", "c2c f64 axes=256,256"}) {
    Case& test = cases.emplace_back(parse_case(line + std::string(" data=tones")));
    test.problem.batch = {{.length = (1 << 24) / reference::product(shape_of(test.problem))}};
    make_dense(test);
  }
  expect_accurate(cases);
}

TEST(KnownTrouble, StridesWithSeveralPasses) {
  Signal spectra(2 * 4096);
  spectra[0] = spectra[4096] = 4096;
  expect_result({"c2c f64 axes=4096:2:2 batch=2:1:1"}, Signal(2 * 4096, 1), spectra, 1e-16);
  expect_accurate_everywhere({"c2c f64 axes=4096:3:3 batch=2:1:1", "c2c f64 axes=32768:3:3 batch=2:1:1 in-place"});
}

TEST(KnownTrouble, ALayoutValidOnlyOutOfPlace) {
  const std::string line = "r2c f32 axes=4:2:2 batch=2:1:1";
  expect_result({line}, {2, 3, -1, 4, 7, -21, 11, 1}, {8, 3.0L + 1il, -6, -2, -4.0L + 22il, 38}, 1e-7);
  const Verdict verdict = verify(executor(), parse_case(line + " in-place"));
  EXPECT_TRUE(verdict.refused);
  EXPECT_THAT(verdict.fault, testing::HasSubstr("in place"));
}

TEST(KnownTrouble, BatchAsTheFastestAxis) {
  const std::string line = "c2c f32 axes=4:16:16,4:4:4 batch=4:1:1";
  const Signal input = make_input(parse_case(line));
  expect_result({line, line + " inverse"}, input, times(input, 16), 3e-7);
}

TEST(KnownTrouble, AxesOfLengthOne) {
  Signal ramp(11);
  for (int k = 0; k < 11; ++k) ramp[k] = {0, static_cast<long double>(k)};
  const Signal spectrum = run(executor(), parse_case("c2c f32 axes=1,11"), ramp);
  EXPECT_LT(std::abs(spectrum[0] - 55il), 1e-5);
  EXPECT_LT(std::abs(spectrum[1] - (-18.7313L - 5.5il)), 1e-4);
  expect_result({"r2c f32 axes=4,1", "c2r f32 axes=4,1"}, {1, -2, 3, 5}, {4, -8, 12, 20}, 1e-7);

  std::vector<std::string> lines;
  for (const std::string kind : {"c2c", "r2c", "c2r", "r2r"}) {
    for (const char* axes : {"1", "1,1", "1,12", "12,1", "6,1,5", "1,6,1"}) {
      lines.push_back(kind + " f32 axes=" + axes + " batch=1,7,1");
    }
  }
  expect_accurate_everywhere(lines);
}

// Every case checks that its input is kept; these are the ones that were reported.
TEST(KnownTrouble, InputIsKept) {
  expect_result({"r2c f32 axes=16"}, Signal(16, 1), {16, 0, 0, 0, 0, 0, 0, 0, 0}, 1e-7);
  expect_accurate_everywhere({"c2r f32 axes=2,2", "c2r f32 axes=200,300"});
}

TEST(KnownTrouble, NonHermitianInputToC2R) {
  for (const int n : {1, 2, 15, 16, 127, 254, 4095, 8192}) {
    Signal bins(n / 2 + 1);
    bins[0] = 1.0L + 100il;
    expect_result({"c2r f32 axes=" + to_string(n)}, bins, Signal(n, 1),
                  reference::bound(plan::Kind::c2r, kernels::Scalar::f32, {n}));
  }
}

TEST(KnownTrouble, OddOuterStrides) {
  expect_accurate_everywhere({"r2c f32 axes=64:1:1 batch=5:65:33", "c2r f32 axes=64:1:1 batch=5:33:67",
                              "r2c f64 axes=6:31:17,30:1:1 batch=3:187:103", "c2r f16 axes=6:17:31,30:1:1"});
}

TEST(KnownTrouble, AwkwardFactorsInTwoDimensions) {
  std::vector<Case> cases;
  for (const char* line :
       {"r2c f32 axes=512,510 in-place", "c2r f32 axes=512,510 in-place", "c2c f32 axes=606,606 inverse"}) {
    cases.push_back(parse_case(line));
  }
  expect_accurate(cases);
}

TEST(KnownTrouble, ScaleHasThePlansPrecision) {
  const Signal input = make_input(parse_case("c2c f64 axes=100"));
  expect_result({"c2c f64 axes=100", "c2c f64 axes=100 inverse scale=0.01"}, input, input, 5e-16);
}

TEST(KnownTrouble, SixteenBitsDoNotOverflowBetweenPasses) {
  expect_accurate_everywhere({"r2c f16 axes=64,64,64 data=positive scale=3.814697265625e-6"});
}

TEST(KnownTrouble, ElementAlignedPointers) {
  expect_accurate_everywhere({"r2c f32 axes=256 batch=3 input-offset=1", "c2r f64 axes=256 batch=3 output-offset=1",
                              "r2c f16 axes=16,16 input-offset=1 in-place",
                              "c2c f32 axes=256 input-offset=2 output-offset=2"});
}

TEST(KnownTrouble, AnyAxesOfFiveInAnyOrder) {
  std::vector<plan::Axis> axes = parse_case("c2c f32 axes=3,4,2,6,5").problem.axes;
  const std::vector<std::string> targets = executor().targets();
  std::vector<Case> cases;
  for (unsigned subset = 1; subset < 32; ++subset) {
    std::ranges::next_permutation(axes);
    std::rotate(axes.begin(), axes.begin() + 2, axes.end());
    Case& test = cases.emplace_back(Case{.target = targets[subset % targets.size()]});
    for (const plan::Axis& axis : axes) {
      ((subset >> (axis.length - 2) & 1) != 0 ? test.problem.axes : test.problem.batch).push_back(axis);
    }
  }
  expect_accurate(cases);
  for (Case test : cases) {
    test.target = targets[0];
    EXPECT_THAT(executor().describe(test), testing::HasSubstr(", 0 bytes of workspace")) << to_string(test);
  }
}

TEST(KnownTrouble, RepeatedAndReversedInput) {
  expect_accurate_everywhere({"c2c f32 axes=60:0:1 batch=9:1:60", "r2c f64 axes=12:0:6,10:-1:1 batch=9:10:72",
                              "c2r f32 axes=600:-1:-1 batch=3:0:600", "r2r f32 axes=64:-1:1:dct2 batch=9:-1:64"});
}

TEST(KnownTrouble, AnEmptyBatchDoesNothing) {
  expect_accurate_everywhere(
      {"c2c f32 axes=64 batch=0", "r2c f64 axes=131:1:1 batch=3:500:500,0:131:66", "c2r f32 axes=8,8 batch=0"});
}

TEST(KnownTrouble, BatchEntriesAreIndependent) {
  std::vector<std::string> lines;
  for (const std::string kind : {"c2c", "r2c", "c2r", "r2r"}) {
    for (const char* axes : {"15", "64", "101", "9,7"}) {
      for (const char* data : {"outlier", "nan"}) lines.push_back(kind + " f32 batch=4 axes=" + axes + " data=" + data);
    }
  }
  expect_accurate_everywhere(lines);
}

class Huge : public testing::TestWithParam<HugeCase> {};

TEST_P(Huge, MatchesKnownSpectra) {
  expect_accurate_everywhere(
      {(executor().is_gpu() ? GetParam().line : GetParam().miniature) + std::string(" data=tones")});
}

INSTANTIATE_TEST_SUITE_P(KnownTrouble, Huge, testing::ValuesIn(huge_cases),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace whitecap::accuracy
