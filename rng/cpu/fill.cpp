// A piece's way through the CPU: the engine's words, then the distribution's values, then their type and places.
#include "rng/cpu/fill.hpp"

#include "rng/cpu/values.hpp"
#include "rng/cpu/words.hpp"
#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

/// Writes a piece's values, from its words and the site of its first.
void write(const Sampler& sampler, const Converter& converter, const u32* words, Site site, Piece piece, i64 stride,
           const Offsets& step, void* output) {
  alignas(64) std::byte staged[8 * cpu_run];
  std::byte* const place = static_cast<std::byte*>(output) + piece.address * sampler.value_bytes;
  const bool direct = converter.final && stride == 1;
  std::byte* const values = direct ? place : staged;
  if (!step.any()) {
    converter.convert(sampler.parameters.at(piece.parameters), words, site, piece.length, values);
  } else {
    for (u64 i = 0; i < piece.length; ++i, piece.parameters.add(step, 1), site.offset += sampler.words) {
      converter.convert(sampler.parameters.at(piece.parameters), words + i * sampler.words, site, 1,
                        values + i * converter.value_bytes);
    }
  }
  if (!direct) converter.store(staged, piece.length, place, stride);
}

}  // namespace

void fill_pieces(whitecap_engine engine, const Origin& origin, const Sampler& sampler, const View& view, void* output,
                 u64 begin, u64 end) {
  const Converter converter = converter_for(sampler);
  const auto write_piece = [&](const Piece& piece, const u32* words) {
    const Site site = site_at(engine, origin.seed, origin.stream, origin.offset + piece.place * sampler.words);
    write(sampler, converter, words, site, piece, view.stride, view.parameters, output);
  };
  const u64 piece_words = cpu_run * sampler.words;

  // A recurrence is serial, so each lane of a vector takes a stretch of the row, a piece at a time.
  if (const u64 stretch = (end - begin) / WordLanes::count; view.rows == 1 && stretch >= 2 && !counter_based(engine)) {
    WordLanes lanes(engine, origin, piece_of(view, cpu_run, begin).place * sampler.words, stretch * piece_words);
    for (u64 turn = 0; turn < stretch; ++turn) {
      lanes.generate(piece_words);
      for (int lane = 0; lane < WordLanes::count; ++lane) {
        write_piece(piece_of(view, cpu_run, begin + lane * stretch + turn), lanes.words(lane));
      }
    }
    begin += stretch * WordLanes::count;
  }

  WordReader reader(engine, origin);
  for (u64 index = begin; index < end; ++index) {
    const Piece piece = piece_of(view, cpu_run, index);
    write_piece(piece, reader.read(piece.place * sampler.words, piece.length * sampler.words));
  }
}

void convert_words(const Sampler& sampler, const u32* words, const Site& site, u64 values, void* output) {
  write(sampler, converter_for(sampler), words, site, {.length = values}, 1, {}, output);
}

void fill_lane_pieces(whitecap_engine engine, VendorKind kind, const VendorFill& fill, u64 begin, u64 end) {
  const JumpTable* table = jump_table(engine);
  const u32 first = fill.first_slot();
  const u32 width = fill.slot_count();
  visit_member(VendorEngines(), engine, [&]<typename Engine>() {
    visit_kind(kind, [&]<VendorOutput Output, typename T>() {
      with_hardware_fma([&] {
        for (u64 i = begin; i < end; ++i) fill_lane<Engine, Output, T>(fill, table, first + i % width, i / width);
      });
    });
  });
}

}  // namespace whitecap::rng
