// The vendors' orderings against cuRAND's host generator and rocRAND's headers, over histories of mixed calls.
#include <dlfcn.h>
#include <unistd.h>

#include <functional>
#include <random>

#include "tests/rng/rocrand_lanes.hpp"
#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Oracle = std::function<std::vector<double>(const whitecap_distribution&, std::size_t)>;

/// Runs `fill` on an array of the distribution's type, and widens its result.
template <typename Fill>
std::vector<double> widened(whitecap_type type, const Fill& fill) {
  const auto widen = [](const auto& values) { return std::vector<double>(values.begin(), values.end()); };
  if (type == WHITECAP_TYPE_F64) return fill(double{});
  return type == WHITECAP_TYPE_F32 ? widen(fill(float{})) : widen(fill(std::uint32_t{}));
}

template <typename... Arguments>
void curand(const char* name, Arguments... arguments) {
  static void* const library = dlopen(access(CURAND_LIBRARY, R_OK) == 0 ? CURAND_LIBRARY : "libcurand.so.10", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("cannot load libcurand.so.10, which scripts/setup installs");
  const int status = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
  if (status != 0) throw std::runtime_error(name + (" gave " + std::to_string(status)));
}

Oracle curand_oracle(const whitecap_generator_state& state) {
  void* handle = nullptr;
  curand("curandCreateGeneratorHost", &handle, std::array{161, 101, 121}.at(state.engine));
  const std::shared_ptr<void> generator(handle, [](void* owned) { curand("curandDestroyGenerator", owned); });
  curand("curandSetGeneratorOrdering", handle, state.ordering == WHITECAP_ORDERING_CURAND ? 101 : 103);
  curand("curandSetPseudoRandomGeneratorSeed", handle, state.seed);
  curand("curandSetGeneratorOffset", handle, state.offset);
  return [generator](const whitecap_distribution& distribution, std::size_t count) {
    return widened(distribution.type, [&]<typename T>(T) {
      std::vector<T> values(count);
      const auto call = [&](const std::string& name, auto... parameters) {
        const std::string full = "curandGenerate" + name + (sizeof(T) == 8 ? "Double" : "");
        curand(full.c_str(), generator.get(), values.data(), count, static_cast<T>(parameters)...);
      };
      if (distribution.kind == WHITECAP_BITS) call("");
      if (distribution.kind == WHITECAP_UNIFORM) call("Uniform");
      if (distribution.kind == WHITECAP_NORMAL) call("Normal", distribution.a, distribution.b);
      if (distribution.kind == WHITECAP_LOG_NORMAL) call("LogNormal", distribution.a, distribution.b);
      return values;
    });
  };
}

/// Words and uniform values must be equal. The vendors round a normal value's angle, which costs them a few ulp.
void expect_same_history(const whitecap_generator_state& state, const Oracle& oracle, int calls, int longest) {
  const bool rocrand = state.ordering == WHITECAP_ORDERING_ROCRAND;
  std::vector<whitecap_distribution> distributions{words()};
  for (const whitecap_type type : {WHITECAP_TYPE_F32, WHITECAP_TYPE_F64}) {
    distributions.push_back(unit(type));
    distributions.push_back(rocrand ? whitecap_normal(type, 0, 1) : whitecap_normal(type, 0.25, 0.5));
    if (!rocrand) distributions.push_back(whitecap_log_normal(type, -1, 0.25));
  }
  const Generator generator(device(), state);
  std::mt19937 random(state.seed + state.offset);
  for (int call = 0; call < calls; ++call) {
    const whitecap_distribution& distribution = distributions[random() % distributions.size()];
    const bool exact = distribution.kind == WHITECAP_BITS || distribution.kind == WHITECAP_UNIFORM;
    std::size_t count = 1 + random() % (call % 4 == 3 || call == calls - 1 ? longest : 40);
    if (!exact && !rocrand && state.engine != WHITECAP_PHILOX) count += count % 2;  // cuRAND refuses the rest.
    const auto ours =
        widened(distribution.type, [&]<typename T>(T) { return draw<T>(generator, distribution, count); });
    const auto theirs = oracle(distribution, count);
    const double tolerance = exact ? 0 : distribution.type == WHITECAP_TYPE_F32 ? 5e-6 : 1e-14;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::abs(ours[i] - theirs[i]) <= tolerance) continue;
      FAIL() << "seed " << state.seed << ", call " << call << ", kind " << distribution.kind << ", type "
             << distribution.type << ", value " << i << ": " << ours[i] << ", off by " << ours[i] - theirs[i];
    }
  }
}

class Vendors : public testing::TestWithParam<whitecap_engine> {
 protected:
  static std::vector<whitecap_generator_state> starts(whitecap_ordering ordering) {
    return {{GetParam(), ordering, 0, 0, 0}, {GetParam(), ordering, 0xfedcba9876543211, 0, 0x123456789abcdef7}};
  }
};
INSTANTIATE_TEST_SUITE_P(, Vendors, testing::ValuesIn(engines), engine_name);

TEST_P(Vendors, CurandOrderingsEqualCurandsHostGenerator) {
  for (const whitecap_ordering ordering : {WHITECAP_ORDERING_CURAND, WHITECAP_ORDERING_CURAND_LEGACY}) {
    for (const auto& state : starts(ordering)) expect_same_history(state, curand_oracle(state), 24, 600000);
  }
}

TEST_P(Vendors, AHistoryWithMoreRunsThanOneLaunchTakesStaysRight) {
  const whitecap_generator_state state{GetParam(), WHITECAP_ORDERING_CURAND_LEGACY, 1234, 0, 0};
  const Oracle oracle = curand_oracle(state);
  const Generator generator(device(), state);
  for (int call = 0; call < 150; ++call) {
    const auto distribution = call % 2 == 0 ? words() : whitecap_normal(WHITECAP_TYPE_F64, 0, 1);
    draw(generator, distribution, 6);
    oracle(distribution, 6);
  }
  const auto ours = draw<std::uint32_t>(generator, words(), 600001);
  EXPECT_TRUE(same(std::vector<double>(ours.begin(), ours.end()), oracle(words(), 600001)));
}

TEST_P(Vendors, RocrandOrderingEqualsRocrandsHeaders) {
  for (const auto& state : starts(WHITECAP_ORDERING_ROCRAND)) {
    const auto lanes = RocrandLanes::make(state.engine, state.seed, state.offset);
    expect_same_history(state, std::bind_front(&RocrandLanes::draw, lanes.get()), 24, 400000);
  }
}

TEST_P(Vendors, OddCountsAtOddAddressesWriteExactlyThatMany) {
  const whitecap_generator_state state{GetParam(), WHITECAP_ORDERING_CURAND, 5, 0, 2};
  const auto normal = whitecap_normal(WHITECAP_TYPE_F32, 0, 1);
  std::vector<float> expected = draw<float>(Generator(cpu(), state), normal, 56, cpu());
  expected.back() = 99;
  expected.insert(expected.begin(), 99);
  const Buffer<float> buffer(device(), std::vector<float>(57, 99));
  Generator(device(), state).fill(normal, buffer.data() + 1, 55);
  EXPECT_EQ(buffer.download(), expected);
}

TEST_P(Vendors, OtherDistributionsNeverRepeatAndMoveTheLanesAsWordsDo) {
  const whitecap_generator_state state{GetParam(), WHITECAP_ORDERING_CURAND, 5, 0, 0};
  const Generator generator(device(), state);
  const auto poisson = whitecap_poisson(WHITECAP_TYPE_U32, 100);
  EXPECT_NE(draw(generator, poisson, 50), draw(generator, poisson, 50));
  const Generator plain(device(), state);
  draw(plain, words(), 100);
  EXPECT_EQ(generator.save(), plain.save());
}

}  // namespace
}  // namespace whitecap::test
