// What only the checker can show: that the suite notices damaged kernels, and that huge grids stay in bounds.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "tests/accuracy/checked_executor.hpp"
#include "tests/accuracy/huge_cases.hpp"
#include "tests/accuracy/random_case.hpp"
#include "tests/accuracy/sweep.hpp"
#include "tests/accuracy/verify.hpp"

namespace whitecap::accuracy {
namespace {

using kernels::Instruction;
using kernels::Kernel;
using kernels::Op;
using testing::HasSubstr;

std::string fault_of(const char* line, const std::function<void(Kernel&)>& sabotage) {
  EXPECT_EQ(verify(executor(), parse_case(line)).fault, "");
  return verify(CheckedExecutor(sabotage), parse_case(line)).fault;
}

bool accesses(const Kernel& kernel, const Instruction& instruction, Op op) {
  return instruction.op == op && kernel.program.buffers[instruction.buffer].space != kernels::Space::shared;
}

Instruction& first_global_store(Kernel& kernel) {
  return *std::ranges::find_if(kernel.program.code,
                               [&](const Instruction& i) { return accesses(kernel, i, Op::store); });
}

TEST(Controls, RemovedBarriersAreNoticed) {
  const auto sabotage = [](Kernel& kernel) {
    std::ranges::replace(kernel.program.code, Op::barrier, Instruction{.type = kernels::Type::integer},
                         &Instruction::op);
  };
  EXPECT_THAT(fault_of("c2c f32 axes=4096", sabotage),
              testing::AnyOf(HasSubstr("race"), HasSubstr("nothing has written")));
}

TEST(Controls, TwiddlesFourBitsShortAreNoticed) {
  const auto sabotage = [](Kernel& kernel) {
    for (std::size_t i = 0; i < kernel.tables.size(); i += sizeof(float)) kernel.tables[i] &= std::byte{0xf0};
  };
  EXPECT_THAT(fault_of("c2c f32 axes=4096", sabotage), HasSubstr("the relative error is"));
  EXPECT_THAT(fault_of("c2c f32 axes=4096 data=tones", sabotage), HasSubstr("the relative error is"));
}

TEST(Controls, SinglePrecisionConstantsAreNoticed) {
  const auto sabotage = [](Kernel& kernel) {
    for (Instruction& instruction : kernel.program.code) instruction.number = static_cast<float>(instruction.number);
  };
  EXPECT_THAT(fault_of("c2c f64 axes=7", sabotage), HasSubstr("the result is wrong"));
}

/// Gives correct results, and then spoils the memory of a run.
class Vandal : public CheckedExecutor {
 public:
  explicit Vandal(std::function<void(const Planes&, int run)> damage) : damage_(std::move(damage)) {}

  [[nodiscard]] Transform plan(const Case& test) const override {
    return [this, transform = CheckedExecutor::plan(test), run = 0](const Planes& planes) mutable {
      transform(planes);
      damage_(planes, run++);
    };
  }

 private:
  std::function<void(const Planes&, int)> damage_;
};

TEST(Controls, StrayWritesAreNoticed) {
  const auto fault = [](const char* line, const std::function<void(const Planes&, int)>& damage) {
    return verify(Vandal(damage), parse_case(line)).fault;
  };
  const char* const line = "c2c f32 axes=16:2:2";
  EXPECT_THAT(fault(line, [](const Planes& p, int) { p.input.origin[0] ^= std::byte{1}; }),
              HasSubstr("the input array changed"));
  EXPECT_THAT(fault(line, [](const Planes& p, int) { std::memcpy(p.output.origin + 8, p.input.origin + 8, 8); }),
              HasSubstr("a gap in the output was written, first at real number 2"));
  const auto flip_second = [](const Planes& p, int run) { p.output.origin[0] ^= std::byte(run); };
  EXPECT_THAT(fault(line, flip_second), HasSubstr("the second run differs"));
  EXPECT_THAT(fault("c2c f32 axes=16 data=tones", flip_second), HasSubstr("the second run differs"));
}

TEST(Controls, OneBadValueAmongManyIsNoticed) {
  const Vandal vandal([](const Planes& planes, int) { *reinterpret_cast<float*>(planes.output.origin) += 2e-4F; });
  EXPECT_THAT(verify(vandal, parse_case("c2c f32 axes=256 batch=64")).fault, HasSubstr("the largest error is"));
}

TEST(Controls, AStorePastTheEndIsNoticed) {
  const auto sabotage = [](Kernel& kernel) { first_global_store(kernel).immediate += 128; };
  EXPECT_THAT(fault_of("c2c f32 axes=64", sabotage), HasSubstr("out of bounds"));
}

TEST(Cases, ReadBackFromTheirLines) {
  for (std::uint32_t seed = 0; seed < 500; ++seed) {
    const Case test = random_case(seed, 10'000, executor().targets());
    ASSERT_TRUE(parse_case(to_string(test)) == test) << to_string(test);
  }
  EXPECT_EQ(to_string(parse_case("r2c f16 axes=4,6 batch=3 in-place")),
            "r2c f16 axes=4:8:4,6:1:1 batch=3:32:16 in-place");
  EXPECT_THROW(parse_case("c2c f32 axes=4 inplace"), std::invalid_argument);
}

TEST(TinyTargets, NeedSeveralPassesForShortTransforms) {
  EXPECT_GE(Compiled(parse_case("c2c f64 axes=1024 batch=100 target=tiny")).kernels.size(), 2);
  EXPECT_GE(Compiled(parse_case("c2c f64 axes=1019 batch=100 target=tiny")).kernels.size(), 3);
}

/// The first, middle and last clusters hold the extreme indices, so they test the claimed ranges at full size.
void check_ends_of_grids(const Case& test) {
  launch_on_zeros(test, [](auto& program, kernels::Arguments arguments, std::int64_t clusters, auto& regions) {
    const std::int64_t first = arguments.first_cluster;
    for (const std::int64_t cluster : {first, first + clusters / 2, first + clusters - 1}) {
      arguments.first_cluster = cluster;
      kernels::run_checked(program, arguments, 1, regions);
    }
  });
}

TEST(HugeGrids, KnownOnesStayInBoundsAndInTheirIntegerRanges) {
  for (const HugeCase& huge : huge_cases) {
    for (const char* target : {" target=sm_90", " target=gfx942"}) {
      EXPECT_NO_THROW(check_ends_of_grids(parse_case(huge.line + std::string(target)))) << huge.line << target;
    }
  }
}

TEST(HugeGrids, RandomOnesHavePlansOnEveryTargetAndStayInBounds) {
  const Range seeds = range_from_environment("WHITECAP_TEST_SEEDS", {1, 100});
  for (std::int64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    Case test = random_case(seed, std::int64_t{1} << 34, kernels::target_names());
    test.workspace_limit = INT64_MAX;
    // Tables for the longest axes can take seconds to fill, so those are only planned.
    const bool quick = std::ranges::max(shape_of(test.problem)) < 1 << 17;
    EXPECT_NO_THROW(quick ? check_ends_of_grids(test) : void(schedule_of(test))) << to_string(test);
  }
}

}  // namespace
}  // namespace whitecap::accuracy
