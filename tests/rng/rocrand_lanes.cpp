// Keeps a rocRAND state for each lane, and deals units to them in turn.
#include "tests/rng/rocrand_lanes.hpp"

#include <hip/hip_runtime.h>

#define FQUALIFIERS inline
#include <rocrand/rocrand_kernel.h>

namespace whitecap::test {
namespace {

template <typename State>
class Lanes final : public RocrandLanes {
 public:
  Lanes(std::uint64_t seed, std::uint64_t offset, std::size_t count) : states_(count), next_(offset % count) {
    rocrand_init(seed, 0, offset / count, states_.data());
    for (std::size_t lane = 1; lane < count; ++lane) {
      states_[lane] = states_[lane - 1];
      skipahead_subsequence(1, &states_[lane]);
    }
    for (std::size_t lane = 0; lane < next_; ++lane) rocrand(&states_[lane]);
  }

  std::vector<double> draw(const whitecap_distribution& distribution, std::size_t count) override {
    const bool wide = distribution.type == WHITECAP_TYPE_F64;
    std::vector<double> values;
    for (; values.size() < count; next_ = (next_ + 1) % states_.size()) {
      State* state = &states_[next_];
      if (distribution.kind == WHITECAP_BITS) {
        values.push_back(rocrand(state));
      } else if (distribution.kind == WHITECAP_UNIFORM) {
        values.push_back(wide ? rocrand_uniform_double(state) : rocrand_uniform(state));
      } else if (wide) {
        const double2 pair = rocrand_normal_double2(state);
        values.insert(values.end(), {pair.x, pair.y});
      } else {
        const float2 pair = rocrand_normal2(state);
        values.insert(values.end(), {pair.x, pair.y});
      }
    }
    values.resize(count);
    return values;
  }

 private:
  std::vector<State> states_;
  std::size_t next_;
};

}  // namespace

std::unique_ptr<RocrandLanes> RocrandLanes::make(whitecap_engine engine, std::uint64_t seed, std::uint64_t offset) {
  if (engine == WHITECAP_XORWOW) return std::make_unique<Lanes<rocrand_state_xorwow>>(seed, offset, 131072);
  if (engine == WHITECAP_MRG32K3A) return std::make_unique<Lanes<rocrand_state_mrg32k3a>>(seed, offset, 131072);
  return std::make_unique<Lanes<rocrand_state_philox4x32_10>>(seed, offset, 1);
}

}  // namespace whitecap::test
