// A program written against cufftXt.h, or hipfftXt.h, gets FFTW's results. Its memory is the CPU device's.
#include <gmock/gmock.h>

#include <random>

#include "tests/support/reference.hpp"
#include "whitecap/device/half.hpp"

#ifdef WITH_HIPFFT
#define __HIP_PLATFORM_AMD__
#include <hipfft/hipfftXt.h>
#define fft(name) hipfft##name
#define FFT(name) HIPFFT_##name
#define DATA(name) HIP_##name
#else
#include <cufftXt.h>
#define fft(name) cufft##name
#define FFT(name) CUFFT_##name
#define DATA(name) CUDA_##name
#endif

namespace whitecap::reference {
namespace {

using Kind = plan::Kind;
constexpr int backward = 1;
constexpr double poison = 12345;

/// An array in a buffer, by the vendors' formula: b * distance + ((x * embed[1] + y) * embed[2] + z) * stride.
struct Placement {
  Shape lengths;
  Shape embed;
  std::int64_t stride;
  std::int64_t distance;
  bool complex;

  /// Where element i, counted row-major over the batch, starts among the buffer's real numbers.
  [[nodiscard]] std::int64_t start_of(std::int64_t i) const {
    std::int64_t offset = 0;
    std::int64_t step = stride;
    for (std::size_t axis = lengths.size(); axis-- > 0; i /= lengths[axis], step *= embed[axis]) {
      offset += i % lengths[axis] * step;
    }
    return (offset + i * distance) * (complex ? 2 : 1);
  }
};

struct Transform {
  Kind kind;
  Shape n;
  int batch;
  Placement input;
  Placement output;
  bool in_place;
  bool inverse = false;
};

Shape halved(Shape n) {
  n.back() = n.back() / 2 + 1;
  return n;
}

/// The basic layout, whose real rows are padded in place.
Transform dense(Kind kind, const Shape& n, int batch, bool in_place) {
  const auto side = [&](bool real) {
    const Shape lengths = real || kind == Kind::c2c ? n : halved(n);
    Shape embed = lengths;
    if (real && in_place) embed.back() = 2 * halved(n).back();
    return Placement{lengths, embed, 1, product(embed), !real};
  };
  return {kind, n, batch, side(kind == Kind::r2c), side(kind == Kind::c2r), in_place};
}

/// Runs `execute(input, output)` on random data, and checks the result and that nothing else was written.
template <typename Real, typename Execute>
void expect_right(const Transform& t, const Execute& execute) {
  const auto buffer_for = [&](const Placement& side) {
    return std::vector<Real>(2 * (side.start_of(t.batch * product(side.lengths) - 1) + 8), poison);
  };
  std::vector<Real> input = buffer_for(t.input);
  std::vector<Real> apart = buffer_for(t.output);
  std::vector<Real>& output = t.in_place ? input : apart;

  std::mt19937 engine(1);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  Signal x(t.batch * product(t.input.lengths));
  for (std::int64_t i = 0; i < std::ssize(x); ++i) {
    Real* const element = &input[t.input.start_of(i)];
    x[i] = element[0] = uniform(engine);
    if (t.input.complex) x[i].imag(element[1] = uniform(engine));
  }
  ASSERT_EQ(execute(input.data(), output.data()), FFT(SUCCESS));

  const Signal expected = t.kind == Kind::c2c   ? c2c(x, t.n, t.inverse)
                          : t.kind == Kind::r2c ? r2c(x, t.n)
                                                : c2r(x, t.n);
  Signal actual(expected.size());
  for (std::int64_t i = 0; i < std::ssize(actual); ++i) {
    Real* const element = &output[t.output.start_of(i)];
    actual[i] = std::exchange(element[0], poison);
    if (t.output.complex) actual[i].imag(std::exchange(element[1], poison));
  }
  const kernels::Scalar precision = sizeof(Real) == 4 ? kernels::Scalar::f32 : kernels::Scalar::f64;
  EXPECT_LE(compare(actual, expected).relative(), bound(t.kind, precision, t.n));
  EXPECT_EQ(std::count(apart.begin(), apart.end(), poison), std::ssize(apart));
}

fft(Type) type_of(Kind kind, bool wide) {
  if (kind == Kind::c2c) return wide ? FFT(Z2Z) : FFT(C2C);
  if (kind == Kind::r2c) return wide ? FFT(D2Z) : FFT(R2C);
  return wide ? FFT(Z2D) : FFT(C2R);
}

/// Checks a plan through the Exec call of its type, and destroys it.
void expect_right_plan(fft(Handle) plan, const Transform& t, bool wide) {
  const int direction = t.inverse ? backward : FFT(FORWARD);
  if (wide) {
    expect_right<double>(t, [&](double* x, double* y) {
      auto* const from = reinterpret_cast<fft(DoubleComplex)*>(x);
      auto* const to = reinterpret_cast<fft(DoubleComplex)*>(y);
      if (t.kind == Kind::c2c) return fft(ExecZ2Z)(plan, from, to, direction);
      return t.kind == Kind::r2c ? fft(ExecD2Z)(plan, x, to) : fft(ExecZ2D)(plan, from, y);
    });
  } else {
    expect_right<float>(t, [&](float* x, float* y) {
      auto* const from = reinterpret_cast<fft(Complex)*>(x);
      auto* const to = reinterpret_cast<fft(Complex)*>(y);
      if (t.kind == Kind::c2c) return fft(ExecC2C)(plan, from, to, direction);
      return t.kind == Kind::r2c ? fft(ExecR2C)(plan, x, to) : fft(ExecC2R)(plan, from, y);
    });
  }
  EXPECT_EQ(fft(Destroy)(plan), FFT(SUCCESS));
}

fft(Handle) created() {
  fft(Handle) plan{};
  EXPECT_EQ(fft(Create)(&plan), FFT(SUCCESS));
  return plan;
}

class EveryType : public testing::TestWithParam<std::tuple<Kind, bool>> {
 protected:
  Kind kind = std::get<0>(GetParam());
  bool wide = std::get<1>(GetParam());
  fft(Type) type = type_of(kind, wide);
  fft(Handle) plan{};
  std::size_t bytes = 0;
};

TEST_P(EveryType, BasicPlansServeBothPlacements) {
  for (const bool in_place : {false, true}) {
    ASSERT_EQ(fft(Plan1d)(&plan, 30, type, 3), FFT(SUCCESS));
    expect_right_plan(plan, dense(kind, {30}, 3, in_place), wide);
    ASSERT_EQ(fft(Plan2d)(&plan, 6, 9, type), FFT(SUCCESS));
    expect_right_plan(plan, dense(kind, {6, 9}, 1, in_place), wide);
    ASSERT_EQ(fft(Plan3d)(&plan, 3, 5, 4, type), FFT(SUCCESS));
    expect_right_plan(plan, dense(kind, {3, 5, 4}, 1, in_place), wide);
  }
}

TEST_P(EveryType, MadePlansServeBothDirections) {
  Transform t = dense(kind, {30}, 3, false);
  t.inverse = true;
  ASSERT_EQ(fft(MakePlan1d)(plan = created(), 30, type, 3, &bytes), FFT(SUCCESS));
  expect_right_plan(plan, t, wide);
  ASSERT_EQ(fft(MakePlan2d)(plan = created(), 6, 9, type, &bytes), FFT(SUCCESS));
  expect_right_plan(plan, dense(kind, {6, 9}, 1, false), wide);
  ASSERT_EQ(fft(MakePlan3d)(plan = created(), 3, 5, 4, type, &bytes), FFT(SUCCESS));
  expect_right_plan(plan, dense(kind, {3, 5, 4}, 1, false), wide);
}

TEST_P(EveryType, NullEmbedsVoidStridesAndDistances) {
  int n[] = {6, 9};
  for (const bool in_place : {false, true}) {
    ASSERT_EQ(fft(PlanMany)(&plan, 2, n, nullptr, 7, 1, nullptr, 3, 2, type, 2), FFT(SUCCESS));
    expect_right_plan(plan, dense(kind, {6, 9}, 2, in_place), wide);
  }
}

TEST_P(EveryType, TheAdvancedLayoutFollowsTheFormula) {
  Transform t = dense(kind, {3, 5, 4}, 2, false);
  t.input = {t.input.lengths, {3, 6, 7}, 2, 301, t.input.complex};
  t.output = {t.output.lengths, {4, 5, 5}, 3, 1, t.output.complex};
  int n[] = {3, 5, 4}, inembed[] = {3, 6, 7}, onembed[] = {4, 5, 5};
  ASSERT_EQ(fft(MakePlanMany)(plan = created(), 3, n, inembed, 2, 301, onembed, 3, 1, type, 2, &bytes), FFT(SUCCESS));
  expect_right_plan(plan, t, wide);
  long long n64[] = {3, 5, 4}, inembed64[] = {3, 6, 7}, onembed64[] = {4, 5, 5};
  ASSERT_EQ(fft(MakePlanMany64)(plan = created(), 3, n64, inembed64, 2, 301, onembed64, 3, 1, type, 2, &bytes),
            FFT(SUCCESS));
  expect_right_plan(plan, t, wide);
}

INSTANTIATE_TEST_SUITE_P(Transforms, EveryType,
                         testing::Combine(testing::Values(Kind::c2c, Kind::r2c, Kind::c2r), testing::Bool()));

TEST(Transforms, HalvesGoThroughTheXtCalls) {
  const fft(Handle) plan = created();
  long long n = 4;
  std::size_t bytes = 0;
  ASSERT_EQ(
      fft(XtMakePlanMany)(plan, 1, &n, nullptr, 1, 1, DATA(R_16F), nullptr, 1, 1, DATA(C_16F), 1, &bytes, DATA(C_16F)),
      FFT(SUCCESS));
  alignas(8) std::uint16_t input[] = {0x4000, 0x4200, 0xbc00, 0x4400};  // 2, 3, -1, 4
  alignas(8) std::uint16_t output[6] = {};
  ASSERT_EQ(fft(XtExec)(plan, input, output, FFT(FORWARD)), FFT(SUCCESS));
  std::vector<float> spectrum;
  for (const std::uint16_t bits : output) spectrum.push_back(half::from_f16(bits));
  EXPECT_THAT(spectrum, testing::ElementsAre(8, 0, 3, 1, -6, 0));
  fft(Destroy)(plan);
}

TEST(WorkAreas, EveryQueryGivesTheSizeThatAPlanUses) {
  constexpr int length = 40009;
  int n = length;
  long long n64 = length;
  const fft(Handle) plan = created();
  std::vector<std::size_t> sizes(7);
  fft(Estimate1d)(n, FFT(C2C), 1, &sizes[0]);
  fft(EstimateMany)(1, &n, nullptr, 1, 1, nullptr, 1, 1, FFT(C2C), 1, &sizes[1]);
  fft(GetSize1d)(plan, n, FFT(C2C), 1, &sizes[2]);
  fft(GetSizeMany)(plan, 1, &n, nullptr, 1, 1, nullptr, 1, 1, FFT(C2C), 1, &sizes[3]);
  fft(GetSizeMany64)(plan, 1, &n64, nullptr, 1, 1, nullptr, 1, 1, FFT(C2C), 1, &sizes[4]);
  fft(XtGetSizeMany)(plan, 1, &n64, nullptr, 1, 1, DATA(C_32F), nullptr, 1, 1, DATA(C_32F), 1, &sizes[5], DATA(C_32F));
  std::size_t bytes = 0;
  ASSERT_EQ(fft(SetAutoAllocation)(plan, 0), FFT(SUCCESS));
  ASSERT_EQ(fft(MakePlan1d)(plan, n, FFT(C2C), 1, &bytes), FFT(SUCCESS));
  fft(GetSize)(plan, &sizes[6]);
  ASSERT_GT(bytes, 0);
  EXPECT_THAT(sizes, testing::Each(bytes));

  const std::size_t count = bytes / sizeof(float);
  std::vector<float> area(count + 64, poison);
  ASSERT_EQ(fft(SetWorkArea)(plan, area.data()), FFT(SUCCESS));
  expect_right_plan(plan, dense(Kind::c2c, {length}, 1, true), false);
  EXPECT_NE(area[0], poison);
  EXPECT_EQ(std::count(area.begin() + count, area.end(), poison), 64);
}

}  // namespace
}  // namespace whitecap::reference
