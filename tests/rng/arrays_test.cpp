// Parameters in arrays, and single values on the host, against fills with single numbers.
#include <cstring>

#include "tests/rng/examples.hpp"
#include "whitecap/device/sobol.hpp"

namespace whitecap::test {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr std::int64_t rows = 601;

/// Rows whose column j comes from a fill of them all with example j.
Bytes by_columns(const whitecap_generator_state& state, whitecap_distribution_kind kind, whitecap_type type,
                 const std::vector<Example>& columns) {
  Bytes expected;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const whitecap_distribution single = with(kind, type, columns[j]);
    const std::size_t size = whitecap_element_bytes(&single);
    const Bytes all = draw(Generator(cpu(), state), single, rows * std::ssize(columns), cpu());
    expected.resize(all.size());
    for (std::size_t i = j * size; i < all.size(); i += columns.size() * size) std::memcpy(&expected[i], &all[i], size);
  }
  return expected;
}

/// The same rows, with every parameter in an array that broadcasts down them, or is `spread` to have them all.
template <typename T>
Bytes by_arrays(const whitecap_generator_state& state, whitecap_distribution_kind kind, whitecap_type type,
                const std::vector<Example>& columns, whitecap_type parameter_type, bool spread = false) {
  std::vector<T> numbers;
  for (int row = 0; row < (spread ? rows : 1); ++row) {
    for (const Example& column : columns) numbers.insert(numbers.end(), column.begin(), column.end());
  }
  const Buffer<T> parameters(device(), numbers);
  const Shape shape{rows, std::ssize(columns)};
  const Shape strides{spread ? 3 * std::ssize(columns) : 0, 3};
  whitecap_distribution each{kind, type};
  for (int i = 0; whitecap_parameter_name(kind, i) != nullptr; ++i) {
    each = whitecap_with_array(each, i, parameters.data() + i, parameter_type, strides.data());
  }
  const Buffer<unsigned char> output(device(), rows * columns.size() * whitecap_element_bytes(&each));
  Generator(device(), state).fill_block(each, output.data(), {2, shape.data()});
  return output.download();
}

class Arrays : public EachKind {};
INSTANTIATE_TEST_SUITE_P(, Arrays, testing::Range(0, kinds), EachKind::name);

TEST_P(Arrays, GiveTheBitsOfTheSameSingleNumbers) {
  const whitecap_generator_state state{.engine = engines.at(GetParam() % 3), .seed = 5, .offset = 3};
  const bool bounds = kind() == WHITECAP_INTEGERS || kind() == WHITECAP_INTEGERS_BELOW;
  for (const whitecap_type type : types_for(kind())) {
    const std::vector<Example> columns = examples(kind());
    for (const bool spread : {false, true}) {
      const Bytes found = bounds ? by_arrays<std::int16_t>(state, kind(), type, columns, WHITECAP_TYPE_I16, spread)
                                 : by_arrays<float>(state, kind(), type, columns, WHITECAP_TYPE_F32, spread);
      EXPECT_TRUE(same(found, by_columns(state, kind(), type, columns))) << "type " << type << ", spread " << spread;
    }
  }
}

TEST(ArraysInAVendorsOrdering, GiveTheBitsOfTheSameSingleNumbers) {
  const whitecap_generator_state state{WHITECAP_XORWOW, WHITECAP_ORDERING_CURAND, 5};
  const std::vector<Example> columns{{0.1, 0.7}, {-3, 2}};
  for (const auto kind : {WHITECAP_UNIFORM, WHITECAP_NORMAL, WHITECAP_LOG_NORMAL}) {
    for (const auto type : {WHITECAP_TYPE_F32, WHITECAP_TYPE_F64}) {
      EXPECT_TRUE(same(by_arrays<double>(state, kind, type, columns, WHITECAP_TYPE_F64),
                       by_columns(state, kind, type, columns)));
    }
  }
}

TEST(ArraysOfBadParameters, GetTheRefusalOfTheSameSingleNumbers) {
  const auto refusal = [](const auto& call) -> std::string {
    try {
      call();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  int refusals = 0;
  for (int number = WHITECAP_UNIFORM; number < kinds; ++number) {
    const auto kind = static_cast<whitecap_distribution_kind>(number);
    if (kind == WHITECAP_INTEGERS_BELOW) continue;
    const whitecap_type type = types_for(kind).front();
    for (int i = 0; whitecap_parameter_name(kind, i) != nullptr; ++i) {
      for (const double bad : {double{NAN}, double{INFINITY}, -1e301}) {
        Example example = examples(kind).front();
        example.at(i) = bad;
        const whitecap_distribution single{kind, type, example[0], example[1], 0, 0, {}, example[2]};
        const std::string expected = refusal([&] { draw(Generator(cpu(), 1), single, 1, cpu()); });
        ASSERT_NE(expected, "") << kind << " " << bad;
        const std::vector columns{examples(kind).front(), example};
        EXPECT_EQ(refusal([&] { by_arrays<double>({}, kind, type, columns, WHITECAP_TYPE_F64); }),
                  "element 1: " + expected);
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 100);
}

// Kernels have room for a few axes or for all. Here none merge, since the means' are in the opposite order.
TEST(ArraysOfManyAxes, AreReadAndCheckedAtEveryRank) {
  for (int rank = 2; rank <= 7; ++rank) {
    const Shape shape(rank, 2);
    Shape strides;
    for (int axis = 0; axis < rank; ++axis) strides.push_back(1 << axis);
    std::vector<float> means(1 << rank);
    std::vector<float> expected(1 << rank);
    for (int i = 0; i < 1 << rank; ++i)
      expected[i] = means[rng::reversed_bits(static_cast<rng::u32>(i)) >> (32 - rank)] = static_cast<float>(i);
    const Buffer<float> output(device(), means.size());
    const auto fill = [&] {
      const Buffer<float> given(device(), means);
      const auto each = whitecap_with_array(whitecap_normal(WHITECAP_TYPE_F32, 0, 0), 0, given.data(),
                                            WHITECAP_TYPE_F32, strides.data());
      Generator(device(), 1).fill_block(each, output.data(), {rank, shape.data()});
      return output.download();
    };
    EXPECT_EQ(fill(), expected);
    means[1] = NAN;
    EXPECT_THAT(fill,
                testing::ThrowsMessage<Error>(testing::HasSubstr("element " + std::to_string(1 << (rank - 1)) + ":")));
    EXPECT_EQ(output.download(), expected);
  }
}

TEST(ArraysOfBounds, AreReadWithTheirOwnSign) {
  const auto highs = [](whitecap_type type, auto bound, whitecap_type bound_type) {
    const Buffer<decltype(bound)> array(device(), std::vector{bound});
    const whitecap_distribution each =
        whitecap_with_array(whitecap_integers_below(type, 0, 0), 1, array.data(), bound_type, nullptr);
    return draw(Generator(device(), 1), each, 1);
  };
  EXPECT_THAT([&] { highs(WHITECAP_TYPE_U64, std::int8_t{-1}, WHITECAP_TYPE_I8); }, refused("-1 does not fit in u64"));
  EXPECT_THAT([&] { highs(WHITECAP_TYPE_I64, ~0ULL, WHITECAP_TYPE_U64); },
              refused("18446744073709551615 does not fit in i64"));
  EXPECT_THAT([&] { highs(WHITECAP_TYPE_I64, 0, WHITECAP_TYPE_I32); }, refused("from 0 to 0 is empty"));
  EXPECT_THAT([&] { highs(WHITECAP_TYPE_I64, 3.F, WHITECAP_TYPE_F32); }, refused("integer type, not f32"));
  EXPECT_EQ(highs(WHITECAP_TYPE_I64, 1ULL << 63, WHITECAP_TYPE_U64),
            draw(Generator(device(), 1), whitecap_integers(WHITECAP_TYPE_I64, 0, INT64_MAX), 1));
}

TEST(ArraysOfHalves, KeepTheirInfinities) {
  const Buffer<std::uint16_t> scales(device(), std::vector<std::uint16_t>{0x3c00, 0x7c00});
  const auto each =
      whitecap_with_array(whitecap_exponential(WHITECAP_TYPE_F64, 0), 0, scales.data(), WHITECAP_TYPE_F16, nullptr);
  EXPECT_THAT([&] { draw(Generator(device(), 1), each, 2); }, refused("element 1: the scale is inf"));
}

class SingleValues : public EachKind {};
INSTANTIATE_TEST_SUITE_P(, SingleValues, testing::Range(0, kinds), EachKind::name);

TEST_P(SingleValues, AreThoseOfFillsOfOneInEveryOrdering) {
  for (const whitecap_engine engine : engines) {
    for (const auto ordering : {WHITECAP_ORDERING_NATIVE, WHITECAP_ORDERING_CURAND, WHITECAP_ORDERING_ROCRAND}) {
      const Generator singles(device(), {engine, ordering, 9});
      const Generator fills(cpu(), {engine, ordering, 9});
      for (int i = 0; i < (ordering == WHITECAP_ORDERING_NATIVE ? 250 : 10); ++i) {
        const std::vector types = types_for(kind());
        const whitecap_distribution distribution =
            with(kind(), types.at(i % types.size()), examples(kind()).at(i % examples(kind()).size()));
        Bytes value(whitecap_element_bytes(&distribution));
        check(whitecap_random_value(singles.get(), &distribution, value.data()));
        ASSERT_EQ(value, draw(fills, distribution, 1, cpu())) << i;
      }
      EXPECT_EQ(singles.save(), fills.save());
    }
  }
}

TEST(SharedGenerators, MoveTogetherAndForgetOldWords) {
  const auto stream = draw<std::uint32_t>(Generator(cpu(), 2), words(), 6, cpu());
  const Generator host(cpu(), 1);
  const Generator other = host.shared_with(device());
  EXPECT_NE(host.value<std::uint32_t>(words()), stream[0]);
  other.set_state({.seed = 2});
  EXPECT_EQ(host.value<std::uint32_t>(words()), stream[0]);
  EXPECT_EQ(draw<std::uint32_t>(other, words(), 4), std::vector(stream.begin() + 1, stream.end() - 1));
  EXPECT_EQ(host.value<std::uint32_t>(words()), stream[5]);
  const Generator on_device(device(), whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
  EXPECT_THAT(([&] { return on_device.shared_with(cpu()); }), refused("cannot be shared"));
  EXPECT_THAT([&] { return on_device.value<int>(words()); }, refused("state on the host"));
}

TEST(Registries, NameEverythingAndThenEnd) {
  EXPECT_STREQ(whitecap_engine_name(WHITECAP_MRG32K3A), "mrg32k3a");
  EXPECT_EQ(whitecap_engine_name(static_cast<whitecap_engine>(engines.size())), nullptr);
  EXPECT_STREQ(whitecap_ordering_name(WHITECAP_ORDERING_CURAND_LEGACY), "curand-legacy");
  EXPECT_EQ(whitecap_distribution_name(static_cast<whitecap_distribution_kind>(kinds)), nullptr);
  EXPECT_STREQ(whitecap_distribution_name(whitecap_fisher_f(WHITECAP_TYPE_F32, 1, 2).kind), "fisher_f");
  EXPECT_STREQ(whitecap_parameter_name(WHITECAP_TRIANGULAR, 2), "right");
  EXPECT_EQ(whitecap_parameter_default(WHITECAP_GAMMA, 1), 1);
  EXPECT_TRUE(std::isnan(whitecap_parameter_default(WHITECAP_GAMMA, 0)));
}

}  // namespace
}  // namespace whitecap::test
