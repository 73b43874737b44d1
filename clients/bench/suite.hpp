// The transforms that the benchmark times: the fixed suite, and seeded suites of shapes like it.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "clients/common/transform.hpp"

namespace whitecap::bench {

enum class Layout : std::uint8_t {
  dense,
  in_place,     ///< Rows of real data are padded to hold the complex side.
  interleaved,  ///< The batch is the fastest axis.
};

struct Case {
  std::string group;
  clients::Transform transform;
  double vkfft_copies = 0;  ///< VkFFT 1.3.4 on an H200, as recorded in the suite; 0 where there is no record.
  Layout layout = Layout::dense;

  /// Such as "2d r2c f32 256x256".
  std::string name() const { return group + " " + transform.name(); }
  whitecap_placement placement() const {
    return layout == Layout::in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE;
  }
  Problem problem() const;
  /// As read_suite reads it.
  std::string line() const;
};

/// Reads lines of "group kind precision shape batch", and then perhaps a layout or suite.tsv's recorded times.
std::vector<Case> read_suite(std::istream& lines);

/// The cases of suite.tsv.
std::vector<Case> standard_suite();

/// `count` distinct cases that are not in the standard suite. Each takes a standard case's group, kind and precision,
/// and lengths of the same sort (power of two, smooth, prime, other) near that case's.
std::vector<Case> random_suite(int count, std::uint64_t seed);

/// `count` cases of each regime: small, mid-sized and huge data, in place, interleaved, f16, bf16, awkward lengths,
/// cosine transforms and C2R.
std::vector<Case> regime_suite(int count, std::uint64_t seed);

/// Cuts each batch to at most `bytes` of input, and drops the cases in which one transform is larger.
std::vector<Case> shrunk(std::vector<Case> cases, std::size_t bytes);

}  // namespace whitecap::bench
