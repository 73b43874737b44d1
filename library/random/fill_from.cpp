// One step turns the caller's position into a state, and the fill then runs as from any state on the device.
#include "library/random/fill_from.hpp"

#include "rng/arrays.hpp"
#include "rng/engines.hpp"

namespace whitecap::library {

void fill_from(RandomWork& work, whitecap_engine engine, const std::uint64_t* position, std::uint64_t* next,
               const whitecap_distribution& distribution, void* output, const whitecap_block& block) {
  using rng::u64;
  rng::check_engine(engine);
  const rng::Sampler sampler(distribution);
  const rng::BlockLayout layout = rng::lay_out(block, sampler.parts, distribution.arrays);
  work.check({position, 0, 3 * sizeof(u64)}, alignof(u64), "the position");
  work.check({next, 0, 3 * sizeof(u64)}, alignof(u64), "the next position");
  if (layout.count() != 0) {
    const rng::Extent written{output, layout.begin * sampler.value_bytes, layout.end * sampler.value_bytes};
    work.check(written, sampler.value_bytes, "the output");
    work.check_input({next, 0, 3 * sizeof(u64)}, alignof(u64), written, "the next position");
    if (sampler.varies) rng::check_array_memory(work, sampler, layout, written);
    if (sampler.varies && work.on_host()) rng::check_array_values(work, sampler, layout);
  }

  rng::Origin on_host{};
  auto* const state = work.on_host() ? &on_host : reinterpret_cast<rng::Origin*>(work.workspace(sizeof on_host));
  work.draw_from(engine, state);
  rng::visit_engine(engine, [&]<typename Engine>() {
    work.run(rng::LoadState<Engine>{state, work.jumps(), reinterpret_cast<const u64*>(position),
                                    reinterpret_cast<u64*>(next), layout.whole * sampler.words},
             1, 1, "LoadState<" + rng::engine_spelling(engine) + ">");
  });
  if (work.on_host()) work.draw_from(engine, on_host);
  if (layout.count() != 0) work.fill(sampler, layout.view, output);
}

}  // namespace whitecap::library
