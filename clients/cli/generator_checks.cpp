// Generators against known words, against the CPU, and against their distribution's moments.
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <sstream>

#include "clients/cli/self_test.hpp"

namespace whitecap::cli {
namespace {

template <class Value>
std::vector<Value> draw(const Context& context, const whitecap_generator_state& state,
                        const whitecap_distribution& distribution, std::size_t count) {
  const Buffer<Value> values(context, count);
  Generator(context, state).fill(distribution, values);
  return values.download();
}

Check known_words(const std::string& name, const whitecap_generator_state& state,
                  const std::vector<std::uint32_t>& expected) {
  return {name, [=](const Context& context) {
            const auto words = draw<std::uint32_t>(context, state, whitecap_bits(WHITECAP_TYPE_U32), expected.size());
            std::ostringstream detail;
            for (const std::uint32_t word : words)
              detail << std::hex << std::setfill('0') << std::setw(8) << word << ' ';
            return Outcome{words == expected, detail.str()};
          }};
}

template <class Real>
Check normals(const std::string& name, whitecap_engine engine) {
  return {
      name, [=](const Context& context) {
        constexpr std::size_t count = 100003;
        const whitecap_generator_state state = {.engine = engine, .seed = 7, .stream = 3, .offset = 5};
        const auto normal = whitecap_normal(sizeof(Real) == 8 ? WHITECAP_TYPE_F64 : WHITECAP_TYPE_F32, 0, 1);
        const std::vector<Real> values = draw<Real>(context, state, normal, count);
        if (values != draw<Real>(Context("cpu"), state, normal, count)) return Outcome{false, "differs from the CPU"};

        double mean = 0;
        double variance = 0;
        for (const double value : values) {
          mean += value / count;
          variance += value * value / count;
        }
        std::ostringstream detail;
        detail << std::fixed << std::setprecision(3) << "mean " << mean << ", variance " << variance;
        const double five_sigma = 5 / std::sqrt(count);
        return Outcome{std::abs(mean) < five_sigma && std::abs(variance - 1) < std::sqrt(2) * five_sigma, detail.str()};
      }};
}

}  // namespace

std::vector<Check> generator_checks() {
  return {
      known_words("philox as Random123", {}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}),
      known_words("xorwow", {WHITECAP_XORWOW}, {0x35bcb7d0, 0xb4f5e83c, 0xdd0d7c08, 0x3275b3cd}),
      known_words("mrg32k3a", {WHITECAP_MRG32K3A}, {0x6e5d92af, 0x66bd706d, 0xae48c474, 0x5b55ef59}),
      known_words("philox as cuRAND", {WHITECAP_PHILOX, WHITECAP_ORDERING_CURAND, 1234},
                  {0x2090b348, 0xda7cf0ab, 0x4401906f, 0xcbca470e}),
      known_words("xorwow as cuRAND", {WHITECAP_XORWOW, WHITECAP_ORDERING_CURAND, 1234},
                  {0x253d5e15, 0xd1f7605a, 0x8ce6f6f8, 0x4b79ff67}),
      known_words("mrg32k3a as cuRAND", {WHITECAP_MRG32K3A, WHITECAP_ORDERING_CURAND, 1234},
                  {0xc96891f0, 0x26f0d612, 0xef269080, 0xfc8fa50e}),
      normals<float>("philox normal f32", WHITECAP_PHILOX),
      normals<double>("philox normal f64", WHITECAP_PHILOX),
      normals<float>("xorwow normal f32", WHITECAP_XORWOW),
      normals<double>("mrg32k3a normal f64", WHITECAP_MRG32K3A),
  };
}

}  // namespace whitecap::cli
