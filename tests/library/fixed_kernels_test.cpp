// The GPU's interpreter against compiled kernels, and its tables against the host's.
#include "library/backends/fixed_kernels.hpp"

#include <random>

#include "kernels/backends/bytecode.hpp"
#include "kernels/ir/functions.hpp"
#include "library/backends/backend.hpp"
#include "tests/kernels/assembler.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using kernels::Op;
using kernels::Scalar;
using kernels::Type;
using kernels::Value;
using kernels::assembled::Assembler;
using Bytes = std::vector<std::byte>;

constexpr int threads = 48;

class FixedKernels : public testing::TestWithParam<Scalar> {
 protected:
  Context context;

  void SetUp() override {
    if (!is_gpu(context)) GTEST_SKIP() << "the CPU has no fixed kernels";
  }

  [[nodiscard]] static Bytes output_of(const kernels::Program& program, const Bytes& input, const char* compiling) {
    const Setting setting("WHITECAP_COMPILE", compiling);
    const Context own;
    const std::shared_ptr<library::Context> opened = library::context_of(own.get());
    const Buffer<std::byte> source(own, input);
    const Buffer<std::byte> destination(own, Bytes(1 << 18));
    kernels::Arguments arguments{.pointers = {nullptr, source.data(), destination.data()},
                                 .integers = {std::int64_t{7} << 33}};
    library::Submission submission(*opened, nullptr);
    const auto executable = library::backend_of(*opened).prepare({program}, {});
    executable->finish({&arguments, 1});
    EXPECT_EQ(executable->is_ready(arguments), compiling == std::string("wait") || !interpretable(program));
    executable->run(submission, arguments, 1, "");
    return destination.download();
  }

  static bool interpretable(const kernels::Program& program) { return kernels::bytecode::encode(program).has_value(); }

  /// Every 16-bit word is a modest number in every format.
  static void expect_same_bits(const kernels::Program& program) {
    std::mt19937 engine(1);
    std::vector<std::uint16_t> words(1 << 17);
    for (std::uint16_t& word : words) word = static_cast<std::uint16_t>(0x3fa0 + engine() % 0x80);
    const std::span bytes = std::as_bytes(std::span(words));
    const Bytes input(bytes.begin(), bytes.end());
    const Bytes compiled = output_of(program, input, "wait");
    EXPECT_NE(compiled, Bytes(compiled.size()));
    EXPECT_TRUE(output_of(program, input, "never") == compiled);
  }
};

TEST_P(FixedKernels, EveryOperationAndFormatHasTheCompiledBits) {
  Assembler a(threads, 1, GetParam());
  const auto buffer = [&](Scalar scalar, int pointer) {
    a.program.buffers.push_back({kernels::Space::global, scalar, pointer});
    return static_cast<std::uint8_t>(a.program.buffers.size() - 1);
  };
  int rows = 0;
  const auto keep = [&](Value value, Scalar scalar = GetParam()) {
    a.store(buffer(scalar, 2), a.thread, {value}, {.offset = std::int64_t{rows++} * threads * 8 / size_of(scalar)});
  };
  const std::vector<Value> x = a.load(kernels::assembled::input, a.times(a.thread, 2), 2);
  const Value third = a.emit(Op::difference, Type::real, {x[0], x[1]});
  for (int function = 0; function < kernels::function_count; ++function) {
    std::vector operands{x[0], x[1], third};
    operands.resize(arity(static_cast<kernels::Function>(function)));
    keep(a.emit(Op::function, Type::real, operands, function));
  }
  for (const Scalar scalar : {Scalar::f32, Scalar::f64, Scalar::f16, Scalar::bf16, Scalar::i8, Scalar::i16, Scalar::i32,
                              Scalar::i64, Scalar::u8}) {
    for (const Value part : a.load(buffer(scalar, 1), a.times(a.thread, 2), 2, {.guard = a.below(a.thread, 40)}))
      keep(part);
    if (!is_sample(scalar)) keep(third, scalar);
  }
  keep(a.emit(Op::convert, Type::real, {a.below(a.thread, 9)}), Scalar::u8);

  // Zeros of both signs, from every way of adding and multiplying.
  const Value zero = a.emit(Op::difference, Type::real, {x[0], x[0]});
  const Value minus_zero = a.emit(Op::negate, Type::real, {zero});
  for (const Value first : {zero, minus_zero, x[1]}) {
    for (const Op op : {Op::sum, Op::difference, Op::product}) keep(a.emit(op, Type::real, {first, minus_zero}));
    for (int signs = 0; signs < 4; ++signs) keep(a.emit(Op::fma, Type::real, {first, a.real(-0.3), zero}, signs));
  }

  const Value wide = a.add(a.times(a.thread, 123'456'789'012), a.emit(Op::integer_argument, Type::integer));
  for (const Value index : {wide, a.over(wide, 1'000'003), a.modulo(wide, 5'000'000'001), a.mirror(wide, 5),
                            a.emit(Op::minimum, Type::integer, {a.integer(std::int64_t{1} << 41), wide})})
    keep(a.emit(Op::convert, Type::real, {index}));
  ASSERT_TRUE(interpretable(a.program));
  expect_same_bits(a.program);
}

TEST_P(FixedKernels, AProgramWithTooManyLiveValuesIsCompiled) {
  Assembler a(threads, 1, GetParam());
  std::vector<Value> held;
  for (int i = 0; i <= kernels::bytecode::max_frame_words * 4 / size_of(GetParam()); ++i)
    held.push_back(a.load(kernels::assembled::input, a.thread, 1, {.offset = i})[0]);
  for (int i = 0; const Value value : held)
    a.store(kernels::assembled::output, a.thread, {value}, {.offset = threads * i++});
  ASSERT_FALSE(interpretable(a.program));
  expect_same_bits(a.program);
}

template <class Real>
void expect_rounded_alike(const Bytes& device, const Bytes& host) {
  const std::span ours(reinterpret_cast<const std::complex<Real>*>(device.data()), device.size() / 2 / sizeof(Real));
  const std::span exact(reinterpret_cast<const std::complex<Real>*>(host.data()), ours.size());
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    error += std::norm(ours[i] - exact[i]);
    norm += std::norm(exact[i]);
  }
  // One rounding leaves about a fifth of epsilon, and a transform in the table's own precision about one.
  EXPECT_LT(std::sqrt(error / norm), 0.1 * std::numeric_limits<Real>::epsilon());
}

TEST_P(FixedKernels, TablesAreRoundedAsOnTheHost) {
  using enum kernels::Sequence::Kind;
  constexpr std::int64_t huge = (std::int64_t{1} << 40) - 87;
  const std::vector<kernels::TableFormula> formulas{
      {.sequence = {.length = 100'003, .step = 7, .start = 3}, .digits = {{30, 50}, {1, 9}, {50, 1}}},
      {.sequence = {.length = huge, .step = huge / 3}, .digits = {{100}, {17}}, .multiplied = true},
      {.sequence = {.kind = chirp, .length = huge}, .digits = {{1000, huge / 1000}}},
      {.sequence = {.kind = chirp_spectrum, .length = 1259, .period = 2520}, .digits = {{40, 63}, {63, 1}}},
      {.sequence = {.kind = chirp_spectrum, .length = 257, .period = 512}, .digits = {{512, 1}}},
      {.sequence = {.kind = rader_spectrum, .length = 1303}, .digits = {{31, 42}, {42, 1}}}};
  const std::shared_ptr<library::Context> opened = library::context_of(context.get());
  library::FixedKernels fixed(*opened);
  for (const kernels::TableFormula& formula : formulas) {
    const kernels::TableSet tables{GetParam(), formula.count() * 2 * size_of(GetParam()), {}, {formula}};
    Bytes device(tables.bytes);
    check(whitecap_copy(context.get(), device.data(), fixed.fill(tables)->data(), device.size(), nullptr));
    SCOPED_TRACE(formula.sequence.length);
    (GetParam() == Scalar::f64 ? expect_rounded_alike<double> : expect_rounded_alike<float>)(device, filled(tables));
  }
}

INSTANTIATE_TEST_SUITE_P(, FixedKernels, testing::Values(Scalar::f32, Scalar::f64),
                         [](const auto& info) { return info.param == Scalar::f32 ? "f32" : "f64"; });

}  // namespace
}  // namespace whitecap::test
