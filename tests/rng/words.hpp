// An engine's words in bulk, for the external batteries.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tests/rng/biased_engine.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::test {

/// Takes "philox", "xorwow", "mrg32k3a" or "biased".
class WordSource {
 public:
  explicit WordSource(const std::string& name)
      : biased_(name == "biased"), generator_(Context("cpu"), seed, biased_ ? WHITECAP_PHILOX : engine(name)) {}

  const std::vector<std::uint32_t>& next() {
    if (biased_) {
      std::ranges::generate(words_, std::ref(control_));
    } else {
      generator_.fill(whitecap_bits(WHITECAP_TYPE_U32), words_.data(), static_cast<std::int64_t>(words_.size()));
    }
    return words_;
  }

 private:
  static constexpr std::uint64_t seed = 1234;

  static whitecap_engine engine(const std::string& name) {
    const std::map<std::string, whitecap_engine> engines{
        {"philox", WHITECAP_PHILOX}, {"xorwow", WHITECAP_XORWOW}, {"mrg32k3a", WHITECAP_MRG32K3A}};
    return engines.at(name);
  }

  bool biased_;
  Generator generator_;
  BiasedEngine control_{seed, 0, 0};
  std::vector<std::uint32_t> words_ = std::vector<std::uint32_t>(1 << 14);
};

}  // namespace whitecap::test
