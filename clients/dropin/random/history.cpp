// The draws of a generator, kept so that the vendor's can be brought to the same state.
#include "clients/dropin/random/history.hpp"

#include <algorithm>

namespace whitecap::dropin::rng {
namespace {

/// Values in one repeated call. It is even, so that no pair of normal values is split.
constexpr std::uint64_t piece = 1 << 22;

}  // namespace

void History::add(const whitecap_distribution& distribution, std::uint64_t count) {
  const bool wide = distribution.type == WHITECAP_TYPE_F64;
  const bool in_pairs = (distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL) &&
                        distribution.type != WHITECAP_TYPE_F16;
  const Kind kind = in_pairs ? (wide ? normal_double : normal) : (wide ? uniform_double : words);
  // hipRAND drops the second value of a last, odd pair.
  if (in_pairs && !is_nvidia()) count += count % 2;

  if (draws_.size() == most_draws) {
    lost_ = true;
  } else if (!draws_.empty() && draws_.back().kind == kind) {
    draws_.back().count += count;
  } else {
    draws_.push_back({kind, count});
  }
}

void History::repeat(const Twin& twin, const Context& context, const Stream& stream) const {
  if (lost_) throw NoVendor("it was not there while the generator's draws could still be repeated");
  std::uint64_t longest = 0;
  for (const Draw& draw : draws_) longest = std::max(longest, draw.count);
  const Buffer<double> scratch(context, std::min(longest, piece));
  for (const auto& [kind, total] : draws_) {
    for (std::uint64_t done = 0; done < total; done += piece) {
      const std::size_t count = std::min(total - done, piece);
      if (kind == words) twin.require("Generate", scratch.data(), count);
      if (kind == uniform_double) twin.require("GenerateUniformDouble", scratch.data(), count);
      if (kind == normal) twin.require("GenerateNormal", scratch.data(), count, 0.0F, 1.0F);
      if (kind == normal_double) twin.require("GenerateNormalDouble", scratch.data(), count, 0.0, 1.0);
    }
  }
  stream.synchronize();
}

}  // namespace whitecap::dropin::rng
