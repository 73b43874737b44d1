// A fault on one rank reaches every rank as the same error, and messages past MPI's counts arrive.
#include <sys/mman.h>

#include <complex>

#include "clients/mpi/exchange.hpp"
#include "tests/mpi/support.hpp"

namespace whitecap::test {
namespace {

bool last() { return me() == ranks() - 1; }
std::string last_rank() { return "rank " + std::to_string(ranks() - 1) + ": "; }

void expect_everywhere(whitecap_status status, whitecap_status expected, const std::string& cause) {
  EXPECT_EQ(status, expected);
  const std::string message = whitecap_mpi_last_error();
  EXPECT_THAT(message, testing::HasSubstr(cause));
  const auto hash = static_cast<double>(std::hash<std::string>()(message) >> 12);
  EXPECT_EQ(over_ranks(MPI_MIN, hash), over_ranks(MPI_MAX, hash)) << message;
}

whitecap_mpi_problem slabs() {
  return Case{WHITECAP_C2C, WHITECAP_F32, {12, 12, 12}, Cut::slabs, Cut::transposed_slabs}.problem();
}

/// Plans slabs, with a change on the last rank alone.
template <typename Change>
void expect_refusal(const Change& change, const std::string& cause,
                    whitecap_status status = WHITECAP_INVALID_ARGUMENT) {
  whitecap_mpi_problem problem = slabs();
  if (last()) change(problem);
  whitecap_mpi_plan* plan = nullptr;
  expect_everywhere(whitecap_mpi_plan_create(context().get(), MPI_COMM_WORLD, &problem, &plan), status, cause);
  EXPECT_EQ(plan, nullptr);
}

TEST(Refusal, OfOneRanksSenselessProblem) {
  expect_refusal([](auto& p) { --p.output.box.length[2]; }, "the output boxes leave a hole");
  expect_refusal([](auto& p) { ++p.input.box.length[0]; }, last_rank() + "axis 0: the input box");
  expect_refusal([](auto& p) { p.input.box.start[1] = INT64_MAX; }, "is not inside");
  expect_refusal([](auto& p) { p.input.box.length[1] = -1; }, "is not inside");
  expect_refusal([](auto& p) { p.output.order[0] = 2; }, "order (2, 0, 0) does not name each axis once");
  expect_refusal([](auto& p) { p.rank = 4; }, "2 or 3 axes, not 4");
  expect_refusal([](auto& p) { p.shape[1] = 0; }, "axis 1: length 0");
  expect_refusal([](auto& p) { p.shape[2] = INT64_MAX; }, "2^40", WHITECAP_LIMIT_EXCEEDED);
  expect_refusal([](auto& p) { p.kind = WHITECAP_R2R; }, "C2C, R2C or C2R");
  expect_refusal([](auto& p) { p.precision = WHITECAP_F16; }, "F32 or F64");
}

TEST(Refusal, OfRanksThatDisagree) {
  if (ranks() == 1) GTEST_SKIP() << "needs two ranks";
  expect_refusal([](auto& p) { --p.input.box.start[0], ++p.input.box.length[0]; }, "the input box overlaps rank");
  expect_refusal([](auto& p) { --p.input.box.start[0]; }, "the input box overlaps rank");  // The volumes add up.
  expect_refusal([](auto& p) { p.precision = WHITECAP_F64; }, "(C2C f64 of shape 12, 12, 12) here");
  expect_refusal([](auto& p) { p.input.order[0] = 2, p.input.order[1] = 1; }, "disagree on the input's order");
}

TEST(Refusal, OfOneRanksMissingArgument) {
  const whitecap_mpi_problem problem = slabs();
  whitecap_mpi_plan* plan = nullptr;
  expect_everywhere(whitecap_mpi_plan_create(last() ? nullptr : context().get(), MPI_COMM_WORLD, &problem, &plan),
                    WHITECAP_INVALID_ARGUMENT, last_rank() + "the context");
  expect_everywhere(whitecap_mpi_plan_create(context().get(), MPI_COMM_WORLD, last() ? nullptr : &problem, &plan),
                    WHITECAP_INVALID_ARGUMENT, last_rank() + "the problem is null");
  expect_everywhere(whitecap_mpi_plan_create(context().get(), MPI_COMM_NULL, &problem, &plan),
                    WHITECAP_INVALID_ARGUMENT, "MPI_COMM_NULL");
}

TEST(Failure, OfOneRankToPlanReachesAll) {
  // A long prime needs workspace, which the last rank is denied.
  const Context limited;
  if (last()) limited.set_workspace_limit(0);
  const whitecap_mpi_problem problem =
      Case{WHITECAP_C2C, WHITECAP_F64, {1, 1000003}, Cut::last_rank_only, Cut::last_rank_only}.problem();
  whitecap_mpi_plan* plan = nullptr;
  expect_everywhere(whitecap_mpi_plan_create(limited.get(), MPI_COMM_WORLD, &problem, &plan), WHITECAP_LIMIT_EXCEEDED,
                    last_rank());
}

TEST(Failure, OfOneRankToExecuteReachesAllAndSparesThePlan) {
  const whitecap_mpi_problem problem = slabs();
  const PlanHandle plan = make_plan(problem, Context());  // The plan outlives its context's handle.
  const std::vector<std::complex<float>> ones(volume(problem.input.box, 3), 1);
  const Buffer input(context(), ones);
  const Buffer output(context(), ones);
  const auto expect_failure = [&](void* faulty_input, const std::string& cause) {
    expect_everywhere(whitecap_mpi_execute(plan.get(), last() ? faulty_input : input.data(), output.data(),
                                           WHITECAP_FORWARD, 1, nullptr),
                      WHITECAP_INVALID_ARGUMENT, last_rank() + cause);
  };
  expect_failure(nullptr, "the input is null");
  expect_failure(output.data(), "the output overlaps the input");
  EXPECT_EQ(output.download(), ones);
  const Buffer<std::byte> larger(context(), input.bytes() + 1);
  expect_failure(larger.data() + 1, "the input");  // The local transform finds it misaligned.

  require(whitecap_mpi_execute(plan.get(), input.data(), output.data(), WHITECAP_FORWARD, 1, nullptr));
  EXPECT_NEAR(output.download()[0].real(), me() == 0 ? 12 * 12 * 12 : 0, 1e-3);
}

TEST(Failure, OfAFillConsumesNothingOnAnyRank) {
  const Shape shape{12, 5};
  const whitecap_mpi_layout layout = layout_of(shape, Cut::slabs);
  const whitecap_distribution normal = whitecap_normal(WHITECAP_TYPE_F32, 0, 1);
  const Buffer<float> part(context(), volume(layout.box, 2));
  const auto fill = [&](const Generator& generator, void* output) {
    return whitecap_mpi_random_fill(generator.get(), MPI_COMM_WORLD, &normal, 2, shape.data(), &layout, output,
                                    nullptr);
  };
  const Generator generator(context(), 1);
  expect_everywhere(fill(generator, last() ? nullptr : part.data()), WHITECAP_INVALID_ARGUMENT, last_rank());
  EXPECT_EQ(generator.state().offset, 0);
  if (ranks() == 1) return;
  expect_everywhere(fill(Generator(context(), me()), part.data()), WHITECAP_INVALID_ARGUMENT, "the generator's state");
}

// With elements of one byte, and a sender whose pages are nearly all the system's shared zeros, this takes 2 GiB.
TEST(Exchange, CarriesMoreThanTwoToThe31Elements) {
  if (ranks() != 2) GTEST_SKIP() << "once is enough";
  constexpr std::int64_t length = (std::int64_t{1} << 31) + 12345;
  constexpr std::int64_t mark_every = 1'000'003;
  const mpi::Box row{.length = {1, 1, length}};
  const mpi::Array from{{{{row, mpi::Store::input}}, {}}, mpi::row_major, 1};
  const mpi::Array to{{{}, {{row, mpi::Store::input}}}, mpi::row_major, 1};
  auto* const bytes =
      static_cast<std::byte*>(mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(over_ranks(MPI_MAX, bytes == MAP_FAILED), 0);
  if (me() == 1) madvise(bytes, length, MADV_HUGEPAGE);
  const auto mark = [](std::int64_t i) { return static_cast<std::byte>(i % 251 + 1); };
  for (std::int64_t i = length - 1; i >= 0 && me() == 0; i -= mark_every) bytes[i] = mark(i);

  mpi::Exchange(from, to, me()).run(mpi::Communicator(MPI_COMM_WORLD), {{bytes}}, {{bytes}});
  std::int64_t wrong = 0;
  for (std::int64_t i = length - 1; i >= 0; i -= mark_every) wrong += bytes[i] != mark(i);
  EXPECT_EQ(wrong, 0);
  munmap(bytes, length);
}

}  // namespace
}  // namespace whitecap::test
