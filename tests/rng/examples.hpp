// One or more sets of parameters for each kind of distribution, which between them take each of its branches.
#pragma once

#include "tests/rng/support.hpp"

namespace whitecap::test {

constexpr int kinds = WHITECAP_NEGATIVE_BINOMIAL + 1;

/// The real parameters, or integers' bounds.
using Example = std::array<double, 3>;

inline std::vector<Example> examples(whitecap_distribution_kind kind) {
  switch (kind) {
    case WHITECAP_BITS:
      return {{}};
    case WHITECAP_INTEGERS:
    case WHITECAP_INTEGERS_BELOW:
      return {{0, 1}, {3, 100}, {5, 127}};
    case WHITECAP_UNIFORM:
      return {{-4e4, 4e4}, {1, 1}, {1000, 1008}, {0, 1}};
    case WHITECAP_BERNOULLI:
    case WHITECAP_GEOMETRIC:
      return {{1}, {0.25}, {0x1p-20}};
    case WHITECAP_GAMMA:
      return {{1e5, 0x1p-10}, {0.25, 2}, {0, 1}};
    case WHITECAP_POISSON:
      return {{0}, {3.5}, {15.75}, {100}, {1e9}};
    case WHITECAP_TRIANGULAR:
      return {{-1, 0.5, 3}, {2, 2, 5}, {2, 5, 5}};
    case WHITECAP_BETA:
    case WHITECAP_FISHER_F:
      return {{0x1p-10, 0x1p-9}, {0.5, 7}, {30, 2.5}};
    case WHITECAP_BINOMIAL:
      return {{0, 0.5}, {7, 1}, {50, 0.25}, {61, 0.5}, {1000, 0.75}, {2e9, 0.125}};
    case WHITECAP_NEGATIVE_BINOMIAL:
      return {{0.5, 0.25}, {3, 1}, {1000, 0.125}};
    default:
      return {{0.25, 2}, {3, 0.5}, {40, 0}};
  }
}

inline whitecap_distribution with(whitecap_distribution_kind kind, whitecap_type type, const Example& example) {
  return {.kind = kind,
          .type = type,
          .a = example[0],
          .b = example[1],
          .low = static_cast<std::int64_t>(example[0]),
          .high = static_cast<std::int64_t>(example[1]),
          .c = example[2]};
}

/// A type of each size that the kind takes.
inline std::vector<whitecap_type> types_for(whitecap_distribution_kind kind) {
  std::vector types{WHITECAP_TYPE_F16, WHITECAP_TYPE_BF16, WHITECAP_TYPE_F32, WHITECAP_TYPE_F64};
  if (whitecap_distribution_takes(kind, WHITECAP_TYPE_F32) == 0) {
    types = {WHITECAP_TYPE_I8, WHITECAP_TYPE_U16, WHITECAP_TYPE_I32, WHITECAP_TYPE_I64};
  }
  std::erase_if(types, [&](whitecap_type type) { return whitecap_distribution_takes(kind, type) == 0; });
  return types;
}

class EachKind : public testing::TestWithParam<int> {
 public:
  static std::string name(const testing::TestParamInfo<int>& info) {
    return whitecap_distribution_name(static_cast<whitecap_distribution_kind>(info.param));
  }

 protected:
  static whitecap_distribution_kind kind() { return static_cast<whitecap_distribution_kind>(GetParam()); }
};

}  // namespace whitecap::test
