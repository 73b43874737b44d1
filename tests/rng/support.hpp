// What the random-number tests share: the device under test, and fills that come back as vectors.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::test {

using Bytes = std::vector<unsigned char>;

inline constexpr std::array engines{WHITECAP_PHILOX, WHITECAP_XORWOW, WHITECAP_MRG32K3A};

inline std::string engine_name(const testing::TestParamInfo<whitecap_engine>& info) {
  return std::array{"Philox", "Xorwow", "Mrg32k3a"}.at(info.param);
}

/// WHITECAP_DEVICE, else a GPU if there is one.
inline const Context& device() {
  static const Context context;
  return context;
}

inline const Context& cpu() {
  static const Context context("cpu");
  return context;
}

inline whitecap_distribution words() { return whitecap_bits(WHITECAP_TYPE_U32); }
inline whitecap_distribution unit(whitecap_type type) { return whitecap_uniform(type, 0, 1, WHITECAP_CLOSED_OPEN); }

/// The next `count` elements, read as T.
template <typename T = unsigned char>
std::vector<T> draw(const Generator& generator, const whitecap_distribution& distribution, std::int64_t count,
                    const Context& context = device()) {
  const Buffer<T> buffer(context, count * whitecap_element_bytes(&distribution) / sizeof(T));
  generator.fill(distribution, buffer.data(), count);
  return buffer.download();
}

/// Says where long arrays first differ, and does not print them.
template <typename T>
testing::AssertionResult same(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  if (actual == expected) return testing::AssertionSuccess();
  const auto [ours, theirs] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  return testing::AssertionFailure() << "at " << ours - actual.begin() << " of " << actual.size() << ": " << +*ours
                                     << ", not " << +*theirs;
}

inline auto refused(const std::string& cause, whitecap_status status = WHITECAP_INVALID_ARGUMENT) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::what, testing::HasSubstr(cause)),
                                               testing::Property(&Error::status, status)));
}

}  // namespace whitecap::test
