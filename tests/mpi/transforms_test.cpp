// Distributed transforms, fills and fields give what one device gives for the whole array. Every rank runs every test.
#include <malloc.h>

#include <cmath>
#include <cstdio>
#include <tuple>

#include "clients/mpi/schedule.hpp"
#include "tests/mpi/support.hpp"
#include "tests/support/reference.hpp"

namespace whitecap::test {
namespace {

using reference::Signal;
using testing::HasSubstr;

template <typename Real>
std::vector<Real> numbers_of(const Signal& signal, bool real) {
  std::vector<Real> numbers;
  for (const reference::Complex& z : signal) {
    numbers.push_back(static_cast<Real>(z.real()));
    if (!real) numbers.push_back(static_cast<Real>(z.imag()));
  }
  return numbers;
}

/// Over all ranks.
template <typename Real, typename Exact>
double relative_error(const std::vector<Real>& actual, const std::vector<Exact>& expected) {
  long double errors = 0;
  long double values = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    errors += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    values += expected[i] * expected[i];
  }
  return std::sqrt(over_ranks(MPI_SUM, static_cast<double>(errors)) / over_ranks(MPI_SUM, static_cast<double>(values)));
}

template <typename Real>
double bound_for(const Shape& shape) {
  const auto scalar = sizeof(Real) == 4 ? kernels::Scalar::f32 : kernels::Scalar::f64;
  return reference::bound(plan::Kind::c2c, scalar, shape, /*scaled=*/true);
}

template <typename Real>
void expect_reference(const Case& c) {
  const whitecap_mpi_problem problem = c.problem();
  const bool inverse = c.seed % 2 == 1;
  const double scale = 0.3;

  std::mt19937 random(c.seed);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  Signal x(reference::product(c.input_shape()));
  for (reference::Complex& z : x) z = {uniform(random), c.kind == WHITECAP_R2C ? 0 : uniform(random)};
  Signal y = c.kind == WHITECAP_C2C   ? reference::c2c(x, c.shape, inverse)
             : c.kind == WHITECAP_R2C ? reference::r2c(x, c.shape)
                                      : reference::c2r(x, c.shape);
  for (reference::Complex& z : y) z *= scale;
  std::vector mine = numbers_of<Real>(part_of(x, c.input_shape(), problem.input), c.kind == WHITECAP_R2C);
  const std::vector expected =
      numbers_of<long double>(part_of(y, c.output_shape(), problem.output), c.kind == WHITECAP_C2R);

  // The output lends its memory to earlier steps, so what follows it must be seen to survive.
  const std::vector<Real> fence(64, -7);
  const std::size_t room = std::max(expected.size(), c.in_place ? mine.size() : 0);
  std::vector<Real> poisoned = c.in_place ? mine : std::vector<Real>();
  poisoned.resize(room, NAN);
  poisoned.insert(poisoned.end(), fence.begin(), fence.end());
  const Buffer<Real> input(context(), mine);
  const Buffer<Real> output(context(), poisoned.size());
  const Stream stream(context());
  const PlanHandle plan = make_plan(problem);
  SCOPED_TRACE(text_of(whitecap_mpi_plan_describe, plan.get()));

  for (int run = 0; run < 2; ++run) {
    output.upload(poisoned);
    require(whitecap_mpi_execute(plan.get(), c.in_place ? output.data() : input.data(), output.data(),
                                 inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD, scale, stream.get()));
    const std::vector<Real> result = output.download();
    EXPECT_LE(relative_error(result, expected), bound_for<Real>(c.shape));
    EXPECT_EQ(std::vector<Real>(result.begin() + room, result.end()), fence);
  }
  EXPECT_EQ(input.download(), mine);
}

std::vector<Case> cases() {
  std::vector<Case> all;
  const auto add = [&](whitecap_kind kind, const Shape& shape, Cut space, Cut spectrum) {
    const auto seed = static_cast<unsigned>(all.size());
    std::mt19937 random(seed);
    if (kind == WHITECAP_C2R) std::swap(space, spectrum);
    all.push_back({kind, random() % 2 == 0 ? WHITECAP_F32 : WHITECAP_F64, shape, space, spectrum, random() % 3 == 0,
                   random() % 3 == 0 ? WHITECAP_MPI_HOST_MEMORY : WHITECAP_MPI_AUTOMATIC, seed});
  };
  for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R}) {
    add(kind, {12, 12, 12}, Cut::slabs, Cut::transposed_slabs);
    add(kind, {10, 7, 9}, Cut::slabs, Cut::slabs);
    add(kind, {13, 10, 22}, Cut::pencils, Cut::transposed_pencils);
    add(kind, {5, 9, 14}, Cut::pencils, Cut::pencils);
    add(kind, {9, 5, 8}, Cut::transposed_pencils, Cut::slabs);
    add(kind, {2, 1, 3}, Cut::slabs, Cut::pencils);
    add(kind, {6, 5, 4}, Cut::last_rank_only, Cut::last_rank_only);
    add(kind, {37, 50}, Cut::slabs, Cut::transposed_slabs);
    add(kind, {15, 21}, Cut::slabs, Cut::slabs);
    add(kind, {3, 1}, Cut::transposed_slabs, Cut::last_rank_only);
    for (const Shape& shape : std::vector<Shape>{{7, 6, 5}, {4, 9, 8}, {1, 6, 10}, {8, 8, 2}, {9, 10}, {6, 11}}) {
      add(kind, shape, Cut::ragged, Cut::ragged);
    }
  }
  return all;
}

class Transform : public testing::TestWithParam<int> {};

TEST_P(Transform, MatchesFftw) {
  const Case c = cases()[GetParam()];
  c.precision == WHITECAP_F32 ? expect_reference<float>(c) : expect_reference<double>(c);
}

INSTANTIATE_TEST_SUITE_P(Boxes, Transform, testing::Range(0, static_cast<int>(cases().size())));

TEST(Route, TransposedOutputSavesExchanges) {
  if (ranks() != 4) GTEST_SKIP() << "the counts are those of four ranks";
  const auto steps = [](whitecap_kind kind, Cut input, Cut output) {
    return text_of(whitecap_mpi_plan_describe,
                   make_plan(Case{kind, WHITECAP_F32, {8, 8, 8}, input, output}.problem()).get());
  };
  EXPECT_THAT(steps(WHITECAP_C2C, Cut::slabs, Cut::transposed_slabs), HasSubstr("\n1 exchange,"));
  EXPECT_THAT(steps(WHITECAP_C2C, Cut::slabs, Cut::slabs), HasSubstr("\n2 exchanges,"));
  EXPECT_THAT(steps(WHITECAP_C2R, Cut::transposed_pencils, Cut::pencils), HasSubstr("\n2 exchanges,"));
  EXPECT_THAT(steps(WHITECAP_C2C, Cut::pencils, Cut::pencils), HasSubstr("\n2 exchanges,"));
  EXPECT_THAT(steps(WHITECAP_C2C, Cut::last_rank_only, Cut::last_rank_only), HasSubstr("\n0 exchanges,"));
}

TEST(Route, OfManyRanksStaysEvenAndSendsContiguousMessages) {
  if (ranks() != 1) GTEST_SKIP() << "needs no other rank";
  const auto schedule_for = [](std::int64_t n, int output_axis) {
    mpi::GlobalProblem problem{WHITECAP_C2C, WHITECAP_F32, 3, {n, n, n}, mpi::Side{}};
    for (int rank = 0; rank < 512; ++rank) {
      problem.input->partition.push_back(mpi::box_in({0, 32, 1, 16}, problem.shape, rank));
      problem.output.partition.push_back(mpi::box_in({output_axis, 32, output_axis + 1, 16}, problem.shape, rank));
    }
    const mpi::Schedule schedule = mpi::make_schedule(problem);
    for (const mpi::Array& array : schedule.arrays) {
      for (const std::vector<mpi::Piece>& pieces : array.pieces) {
        EXPECT_EQ(pieces.at(0).box.volume(), n * n * n / 512);
        EXPECT_NE(pieces.back().store, mpi::Store::spill);
      }
    }
    return schedule;
  };
  EXPECT_EQ(std::ranges::count(schedule_for(4096, 1).steps, mpi::Axes()), 2);

  // With fewer planes than ranks there can be no slabs on the way.
  const mpi::Schedule transposed = schedule_for(256, 1);
  EXPECT_THAT(transposed.steps, testing::ElementsAre(0b100, 0, 0b010, 0, 0b001));
  EXPECT_EQ(transposed.arrays[1].order, (mpi::Order{2, 1, 0}));
  EXPECT_EQ(transposed.arrays[3].order, (mpi::Order{1, 0, 2}));
  EXPECT_EQ(std::ranges::count(schedule_for(256, 0).steps, mpi::Axes()), 3);
}

/// The CPU's device memory is the heap, so there the allocator itself can be asked.
double heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

class Memory : public testing::TestWithParam<std::tuple<int, Cut>> {};

TEST_P(Memory, IsThreeLocalArraysWithTheCallers) {
  const auto [n, cut] = GetParam();
  for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R}) {
    Case c{kind, WHITECAP_F32, {n, n, n}, cut, cut == Cut::slabs ? Cut::transposed_slabs : Cut::transposed_pencils};
    if (kind == WHITECAP_C2R) std::swap(c.input, c.output);
    const whitecap_mpi_problem problem = c.problem();
    const Context fresh;
    const auto run = [&] {
      const Buffer<float> input(fresh, volume(problem.input.box, 3) * (kind == WHITECAP_R2C ? 1 : 2));
      const Buffer<float> output(fresh, volume(problem.output.box, 3) * (kind == WHITECAP_C2R ? 1 : 2));
      input.upload(std::vector<float>(input.size()));
      PlanHandle plan = make_plan(problem, fresh);
      require(whitecap_mpi_execute(plan.get(), input.data(), output.data(), WHITECAP_FORWARD, 1, nullptr));
      return std::tuple(input, output, std::move(plan));
    };
    // A first run leaves the context its kernels and its workspace, so that a second adds arrays alone to the heap.
    const auto first = run();
    const double before = heap_in_use();
    const auto [input, output, plan] = run();
    const double heap = heap_in_use() - before + static_cast<double>(fresh.workspace_held());

    std::size_t device = 0;
    std::size_t host = 0;
    require(whitecap_mpi_plan_memory(plan.get(), &device, &host));
    const auto held = static_cast<double>(input.bytes() + output.bytes() + device + fresh.workspace_held());
    const double array = over_ranks(MPI_MAX, static_cast<double>(std::max(input.bytes(), output.bytes())));
    const double arrays = over_ranks(MPI_MAX, held) / array;
    const double heap_arrays = over_ranks(MPI_MAX, heap) / array;
    if (me() == 0) std::printf("kind %d: %.3f arrays by count, %.3f on the heap\n", kind, arrays, heap_arrays);

    EXPECT_LE(held, 3 * array) << text_of(whitecap_mpi_plan_describe, plan.get());
    if (fresh.device() == "cpu") {
      EXPECT_NEAR(heap, held, 1 << 18);  // Half the smallest array here.
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cubes, Memory,
                         testing::Combine(testing::Values(96, 144), testing::Values(Cut::slabs, Cut::pencils)));

template <typename T>
void expect_same_fill(whitecap_engine engine, const whitecap_distribution& distribution, const Shape& shape, Cut cut) {
  const Context cpu("cpu");
  const Generator alone(cpu, 42, engine);
  const Generator spread(context(), 42, engine);
  for (unsigned call = 0; call < 2; ++call) {
    std::vector<T> whole(reference::product(shape));
    alone.fill(distribution, whole.data(), std::ssize(whole));
    const whitecap_mpi_layout layout = layout_of(shape, cut, call);
    const Buffer<T> part(context(), volume(layout.box, shape.size()));
    require(whitecap_mpi_random_fill(spread.get(), MPI_COMM_WORLD, &distribution, static_cast<int>(shape.size()),
                                     shape.data(), &layout, part.data(), nullptr));
    EXPECT_EQ(part.download(), part_of(whole, shape, layout));
  }
  EXPECT_EQ(spread.save(), alone.save());
}

// Elements are compared as integers, so that the bits are.
TEST(Fill, HasTheBitsOfOneFillOfTheWholeArray) {
  expect_same_fill<std::uint32_t>(WHITECAP_PHILOX, whitecap_normal(WHITECAP_TYPE_F32, 0, 1), {9, 7, 11}, Cut::pencils);
  expect_same_fill<std::uint64_t>(WHITECAP_PHILOX, whitecap_normal(WHITECAP_TYPE_F64, 1, 2), {9, 7, 11}, Cut::ragged);
  expect_same_fill<std::uint32_t>(WHITECAP_XORWOW, whitecap_poisson(WHITECAP_TYPE_U32, 30), {2, 33}, Cut::slabs);
  expect_same_fill<std::uint8_t>(WHITECAP_MRG32K3A, whitecap_bits(WHITECAP_TYPE_U8), {13, 17}, Cut::ragged);
}

template <typename Real>
void expect_same_field(const Shape& shape, Cut cut) {
  std::vector<double> box{5, 7, 6};
  box.resize(shape.size());
  const Field described{sizeof(Real) == 4 ? WHITECAP_F32 : WHITECAP_F64, shape, box, {0, 2, 40}, {1, 5, 0.5}};
  const whitecap_field field = described.view();

  std::vector<Real> whole(reference::product(shape));
  plan_field(Context("cpu"), described).execute({.output = whole.data(), .seed = 7});

  const whitecap_mpi_layout layout = layout_of(shape, cut, 3);
  const std::vector<Real> expected = part_of(whole, shape, layout);
  whitecap_mpi_plan* handle = nullptr;
  require(whitecap_mpi_plan_field(context().get(), MPI_COMM_WORLD, &field, &layout, WHITECAP_MPI_AUTOMATIC, &handle));
  const PlanHandle plan(handle, whitecap_mpi_plan_destroy);
  const Buffer<Real> part(context(), expected.size());
  require(whitecap_mpi_execute_field(handle, 7, part.data(), nullptr));
  EXPECT_LE(relative_error(part.download(), expected), 2 * bound_for<Real>(shape));  // Each side has its error.
  require(whitecap_mpi_execute_field(handle, 8, part.data(), nullptr));
  EXPECT_GT(relative_error(part.download(), expected), 1);

  EXPECT_EQ(whitecap_mpi_execute(handle, nullptr, part.data(), WHITECAP_INVERSE, 1, nullptr),
            WHITECAP_INVALID_ARGUMENT);
  if (ranks() == 1) return;
  EXPECT_EQ(whitecap_mpi_execute_field(handle, me(), part.data(), nullptr), WHITECAP_INVALID_ARGUMENT);
  EXPECT_THAT(whitecap_mpi_last_error(), HasSubstr("(seed 1) here, and (seed 0) on rank 0"));
}

TEST(Field, InSlabsIsThatOfOneDevice) { expect_same_field<float>({10, 12, 16}, Cut::slabs); }
TEST(Field, InPencilsIsThatOfOneDevice) { expect_same_field<double>({9, 8, 15}, Cut::pencils); }
TEST(Field, InRaggedBoxesIsThatOfOneDevice) { expect_same_field<double>({14, 10}, Cut::ragged); }

}  // namespace
}  // namespace whitecap::test

int main(int argc, char** argv) {
  using namespace whitecap::test;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (me() > 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  const int result = RUN_ALL_TESTS();
  const PlanHandle outlives_mpi = make_plan(Case{WHITECAP_C2C, WHITECAP_F32, {2, 2}, Cut::slabs, Cut::slabs}.problem());
  MPI_Finalize();
  return result;
}
