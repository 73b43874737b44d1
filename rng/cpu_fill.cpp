// The CPU's loops around the code that it shares with the GPU.
#include "rng/cpu_fill.hpp"

#include <array>

#include "rng/engines.hpp"

namespace whitecap::rng {

void fill_pieces(whitecap_engine engine, const Origin& origin, const Sampler& sampler, const View& view, void* output,
                 u64 begin, u64 end) {
  std::array<u32, 2 * cpu_run> words;
  for (u64 index = begin; index < end; ++index) {
    const Piece piece = piece_of(view, cpu_run, index);
    const u64 after = piece.place * sampler.words;
    generate_words(engine, origin, after, std::span(words).first(piece.length * sampler.words));
    const Site site{origin.seed, origin.stream, origin.offset + after, static_cast<u32>(engine)};
    sampler.convert(sampler, words.data(), site, piece, view.stride, output);
  }
}

void fill_lane_pieces(whitecap_engine engine, VendorKind kind, const VendorFill& fill, u64 begin, u64 end) {
  const JumpTable* table = jump_table(engine);
  const u32 first = fill.first_slot();
  const u32 width = fill.slot_count();
  visit_engine(engine, [&]<typename Engine>() {
    visit_kind(kind, [&]<VendorOutput Output, typename T>() {
      with_hardware_fma([&] {
        for (u64 i = begin; i < end; ++i) fill_lane<Engine, Output, T>(fill, table, first + i % width, i / width);
      });
    });
  });
}

}  // namespace whitecap::rng
