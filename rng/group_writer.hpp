// Turns the words of a contiguous fill into values, and stores them. Device code only.
#pragma once

#include "rng/backlog.hpp"
#include "rng/dense.hpp"
#include "rng/shortcuts.hpp"

namespace whitecap::rng {

/// Writes a block's groups, each the values that four words give and one instruction stores. They count from the
/// block's first. A value that the distribution's shortcut leaves in doubt is overwritten by `catch_up`.
template <typename Engine, typename AnyDistribution, int Copies>
class GroupWriter {
  using Value = typename AnyDistribution::Value;
  using Input = typename AnyDistribution::Input;
  static constexpr int values = 4 / AnyDistribution::words;
  static constexpr u32 room = often_in_doubt<AnyDistribution> ? 256 * values : 0;

 public:
  struct alignas(values * sizeof(Value)) Group {
    Value at[values];
  };

  static constexpr bool puts_off = often_in_doubt<AnyDistribution>;

  /// Every thread of the block must call this.
  __device__ GroupWriter(const Origin& origin, const DenseFill& fill, const AnyDistribution& distribution, u64 first)
      : origin_(origin), fill_(fill), distribution_(distribution), first_(first), shortcut_(distribution, fill.head) {}

  /// The words before a group, from the origin.
  [[nodiscard]] __device__ u64 words_before(u32 group) const {
    return (fill_.first + fill_.head) * AnyDistribution::words + 4 * (first_ + group);
  }

  [[nodiscard]] __device__ Group* address(u32 group) const {
    return reinterpret_cast<Group*>(static_cast<Value*>(fill_.output) + fill_.head) + first_ + group;
  }

  /// `output` is the group's address, which the callers' loops keep more cheaply.
  __device__ __forceinline__ void write(Group* output, u32 group, const Words& words) const {
    Input inputs[values];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) inputs[i] = input_of<AnyDistribution>(words.at, i);
    Group result;
    const auto sites = [&](int i) { return site_of(group, i); };
    if constexpr (varies<AnyDistribution>) {
      follow_parameters(group, inputs, result);
    } else {
      shortcut_(distribution_, inputs, sites, result.at, [&](u32 doubts) { put_off(group, inputs, doubts, result); });
    }
    *output = result;
  }

  /// The same for this group and the one so many after it, with one test for them both. See goes_in_pairs.
  __device__ __forceinline__ void write_pair(Group* output, u32 group, u32 apart, const Words (&words)[2]) const {
    Input inputs[2 * values];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < 2 * values; ++i) inputs[i] = input_of<AnyDistribution>(words[i / values].at, i % values);
    Value made[2 * values];
    const auto sites = [&](int i) { return site_of(group + i / values * apart, i % values); };
    shortcut_(distribution_, inputs, sites, made, nullptr);
    WHITECAP_RNG_UNROLL
    for (int half = 0; half < 2; ++half) {
      Group result;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < values; ++i) result.at[i] = made[half * values + i];
      output[half * apart] = result;
    }
  }

  /// Every thread of a wave must call this after a `write`, or none. On NVIDIA cards a loop with an atomic operation
  /// does not wait for a branch's threads, so the wave would stay split.
  static __device__ __forceinline__ void rejoin() {
#ifdef __CUDA_ARCH__
    if constexpr (puts_off) __syncwarp();
#endif
  }

  /// See Backlog::drain. Until the block's last call, it waits for enough values to be worth a turn.
  __device__ __forceinline__ void catch_up(bool last) const {
    if constexpr (puts_off) {
      backlog_.drain(last ? 1 : room / 4, [&](u32 place, Input input) {
        reinterpret_cast<Value*>(address(0))[place] = distribution_(input, site_of(0, place));
      });
    }
  }

  /// The launch has one block more than its groups need. That block calls this instead.
  __device__ void write_loose_values(const JumpTable* jumps) const {
    if (threadIdx.x >= fill_.head + fill_.tail) return;
    const u64 index = threadIdx.x < fill_.head ? threadIdx.x : threadIdx.x + fill_.groups * values;
    const u64 words = (fill_.first + index) * AnyDistribution::words;
    Generator<Engine> generator(engine_after<Engine>(origin_, jumps, words), site_after<Engine>(origin_, words));
    static_cast<Value*>(fill_.output)[index] = generator(distribution_of(index));
  }

 private:
  /// Of the value that comes so many after a group's first.
  [[nodiscard]] __device__ Site site_of(u32 group, u32 value) const {
    return site_after<Engine>(origin_, words_before(group) + value * AnyDistribution::words);
  }

  /// Of the value that comes so many after the fill's first.
  [[nodiscard]] __device__ auto distribution_of(u64 index) const {
    Offsets offsets{};
    offsets.add(fill_.parameters, static_cast<i64>(index));
    return distribution_at(distribution_, offsets);
  }

  /// All the parameters are read first, so that the thread waits for memory once. One loop then serves every value,
  /// since that code is long, and the arrays move past it so that they stay in registers.
  __device__ __forceinline__ void follow_parameters(u32 group, Input (&inputs)[values], Group& result) const {
    decltype(distribution_of(0)) own[values];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) own[i] = distribution_of(fill_.head + (first_ + group) * values + i);
    result = {};
#pragma unroll 1
    for (int done = 0; done < values; ++done) {
      const Value value = own[0](inputs[0], site_of(group, done));
      WHITECAP_RNG_UNROLL
      for (int i = 1; i < values; ++i) {
        own[i - 1] = own[i];
        inputs[i - 1] = inputs[i];
        result.at[i - 1] = result.at[i];
      }
      result.at[values - 1] = value;
    }
  }

  /// Works a value out at once if the backlog is full. One loop serves them all, since that code is long.
  __device__ __forceinline__ void put_off(u32 group, const Input (&inputs)[values], u32 doubts, Group& result) const {
#pragma unroll 1
    for (; doubts != 0; doubts &= doubts - 1) {
      // An index known only at run time would move the arrays out of registers.
      int chosen = 0;
      Input input = 0;
      WHITECAP_RNG_UNROLL
      for (int i = values - 1; i >= 0; --i) {
        if ((doubts >> i & 1) == 0) continue;
        chosen = i;
        input = inputs[i];
      }
      if (backlog_.add(group * values + chosen, input)) continue;
      const Value value = distribution_(input, site_of(group, chosen));
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < values; ++i) result.at[i] = i == chosen ? value : result.at[i];
    }
  }

  Origin origin_;
  DenseFill fill_;
  AnyDistribution distribution_;
  u64 first_;
  Backlog<Input, room> backlog_;  ///< Before the shortcut, whose barrier it needs.
  Shortcut<AnyDistribution, Copies> shortcut_;
};

}  // namespace whitecap::rng
