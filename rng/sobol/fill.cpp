// Checks a block of Sobol points, and shares it out on a device.
#include "rng/sobol/fill.hpp"

#include <bit>
#include <numeric>

#include "rng/lanes.hpp"
#include "rng/rules.hpp"
#include "rng/sobol/directions.hpp"
#include "rng/sobol/steps.hpp"

namespace whitecap::rng {
namespace {

void check_sequence(const whitecap_sobol& sobol, const whitecap_sobol_block& block) {
  if (sobol.bits != 32 && sobol.bits != 64) {
    throw std::invalid_argument("bits is " + std::to_string(sobol.bits) + ", but must be 32 or 64");
  }
  check_ordering(sobol.ordering);
  check_dimensions(block.first_dimension, block.dimensions);
  if (block.points < 0)
    throw std::invalid_argument("the number of points, " + std::to_string(block.points) + ", is negative");
  const u64 last = ~u64{0} >> (64 - sobol.bits);
  if (block.points > 0 && (block.first_point > last || static_cast<u64>(block.points - 1) > last - block.first_point)) {
    throw std::length_error(std::to_string(block.points) + " points from number " + std::to_string(block.first_point) +
                            " pass the end of the sequence, which has 2^" + std::to_string(sobol.bits) +
                            (sobol.bits == 32 ? ": use 64 bits" : ""));
  }
}

void check_distribution(const Sampler& sampler) {
  const whitecap_distribution_kind kind = sampler.kind;
  if (kind != WHITECAP_BITS && kind != WHITECAP_UNIFORM && kind != WHITECAP_NORMAL && kind != WHITECAP_LOG_NORMAL) {
    throw std::invalid_argument(std::string("Sobol points can be bits, uniform, normal or log_normal, not ") +
                                distribution_name(kind));
  }
  if (sampler.value_bytes < 4) {
    throw std::invalid_argument(std::string("Sobol points need a type of 32 or 64 bits, not ") +
                                name_of(sampler.parameters.shared.type));
  }
  if (sampler.varies) throw std::invalid_argument("the parameters of Sobol points must be single numbers");
}

const u32* directions_of(Machine& machine, const whitecap_sobol& sobol, int dimensions, const Extent& written) {
  if (sobol.table != nullptr) {
    machine.check_input({sobol.table, 0, static_cast<i64>(table_words(dimensions) * sizeof(u32))}, sizeof(u32), written,
                        "the table");
    return static_cast<const u32*>(sobol.table);
  }
  const DirectionTable& table = direction_table(dimensions);
  return static_cast<const u32*>(machine.constant("Sobol's directions in " + std::to_string(table.dimensions),
                                                  std::as_bytes(std::span(table.reversed))));
}

/// A GPU's neighbouring threads write neighbouring elements, and each has enough to pay for its first coordinate.
/// Returns the elements that a thread takes of each slab.
u32 share_out(SobolWork& work, bool on_host, int value_bytes) {
  const bool dimension_fastest =
      work.points == 1 || (work.dimensions > 1 && std::abs(work.dimension_stride) < std::abs(work.point_stride));
  work.width = dimension_fastest ? work.dimensions : 1;
  work.line = 1;
  u32 pack = 1;
  if (on_host) {
    work.run = work.width > 64 ? 64 : 256;
  } else {
    const bool contiguous = work.point_stride == work.width && (work.width == 1 || work.dimension_stride == 1);
    if (contiguous && work.width == 1) pack = 16 / value_bytes;
    // Slabs are whole pairs of cache lines if there are points enough and they stay short, and at least whole sectors.
    const u64 aligned = std::clamp<u64>(std::bit_floor(std::min<u64>(work.points / 64, (1 << 15) / work.width)),
                                        8 / std::gcd(work.width, 8U), 64 / std::gcd(work.width, 64U));
    const u64 lanes = work.width == 1 ? std::clamp<u64>(std::bit_floor(work.points / 32), 32, 1024)
                                      : std::max(divided_up(4096, work.width), contiguous ? aligned : 1);
    work.lane_bits = std::bit_width(lanes - 1);
    if (contiguous) work.line = std::gcd(work.width << work.lane_bits, 64U);
    const u64 share = std::bit_floor(work.points * work.dimensions >> 19);
    // A thread's stores are a slab apart, and slow down once they reach over too many pages.
    const u64 longest = work.width << work.lane_bits > 3 << 15 ? 64 : 96;
    work.run = work.width == 1 ? std::clamp<u64>(share / pack, 8, 32) : std::clamp<u64>(share, 8, longest);
  }
  // The first tile may be short of 7 turns, and the slabs may begin before the block.
  work.tiles = divided_up(divided_up(work.points, u64{1} << work.lane_bits) + 8, work.run);
  work.frame = work.frame_at(0, work.width, value_bytes);
  return pack;
}

class Launcher {
 public:
  Launcher(Machine& machine, const whitecap_sobol& sobol, const SobolWork& work, u32 pack)
      : machine_(machine), sobol_(sobol), work_(work), pack_(pack) {}

  template <typename T, typename Unsigned>
  void run(const Sampler& sampler, const std::string& type) const {
    const Parameters& given = sampler.parameters.shared;
    if (sampler.kind == WHITECAP_BITS) return run(Bits<Unsigned>(), sizeof(T) == 4 ? "Bits<u32>" : "Bits<u64>");
    if (sampler.kind == WHITECAP_NORMAL) return run_normal(NormalRule::make<T>(given), "Normal" + type);
    if (sampler.kind == WHITECAP_LOG_NORMAL) return run_normal(LogNormalRule::make<T>(given), "LogNormal" + type);
    if (sobol_.ordering != WHITECAP_ORDERING_NATIVE && given.interval != WHITECAP_OPEN) {
      return run(VendorSobolUniform<T>{{},
                                       {sobol_.ordering == WHITECAP_ORDERING_ROCRAND},
                                       sobol_.bits == 64,
                                       static_cast<T>(given.real[0]),
                                       static_cast<T>(given.real[1] - given.real[0])},
                 "VendorSobolUniform" + type);
    }
    const Uniform<T> uniform = UniformRule::make<T>(given);
    uniform.is_grid() ? run(uniform.grid(), "Grid" + type) : run(uniform, "Uniform" + type);
  }

 private:
  template <typename FromNormal>
  void run_normal(const FromNormal& distribution, const std::string& spelling) const {
    if (sobol_.bits == 32 || sobol_.ordering == WHITECAP_ORDERING_NATIVE) return run(distribution, spelling);
    run_with<u64>(CutShort<FromNormal>{distribution}, "CutShort<" + spelling + ">");
  }

  template <typename AnyDistribution>
  void run(const AnyDistribution& distribution, const std::string& spelling) const {
    sobol_.bits == 32 ? run_with<u32>(distribution, spelling) : run_with<u64>(distribution, spelling);
  }

  template <typename Word, typename AnyDistribution>
  void run_with(const AnyDistribution& distribution, const std::string& spelling) const {
    const u64 count = (work_.dimensions * work_.tiles << work_.lane_bits) / pack_;
    // The packs are in the kernel's type alone.
    const std::string step = "SobolFill<u" + std::to_string(sobol_.bits) + ", " + spelling + ", " +
                             std::to_string(pack_) + (work_.width == 1 ? ", true>" : ", false>");
    machine_.run(SobolFill<Word, AnyDistribution>{work_, distribution}, count, work_.run, step);
  }

  Machine& machine_;
  const whitecap_sobol& sobol_;
  const SobolWork& work_;
  u32 pack_;
};

}  // namespace

void fill_sobol(Machine& machine, const whitecap_sobol& sobol, const whitecap_distribution& distribution, void* output,
                const whitecap_sobol_block& block) {
  check_sequence(sobol, block);
  const Sampler sampler(distribution);
  check_distribution(sampler);
  const bool dense = block.point_stride == 0 && block.dimension_stride == 0;
  const std::int64_t shape[] = {block.points, block.dimensions};
  const std::int64_t strides[] = {dense ? block.dimensions : block.point_stride, dense ? 1 : block.dimension_stride};
  const BlockLayout layout = lay_out({2, shape, strides}, 1);
  if (layout.count() == 0) return;
  const Extent written{output, layout.begin * sampler.value_bytes, layout.end * sampler.value_bytes};
  machine.check(written, sampler.value_bytes, "the output");

  SobolWork work{.directions = directions_of(machine, sobol, block.first_dimension + block.dimensions, written),
                 .first_dimension = static_cast<u32>(block.first_dimension),
                 .dimensions = static_cast<u32>(block.dimensions),
                 .scrambled = sobol.scrambled != 0,
                 .seed = sobol.seed,
                 .first_point = block.first_point,
                 .points = static_cast<u64>(block.points),
                 .output = output,
                 // The stride of an axis of length 1 has not been checked.
                 .point_stride = block.points > 1 ? strides[0] : 0,
                 .dimension_stride = block.dimensions > 1 ? strides[1] : 0};
  const u32 pack = share_out(work, machine.on_host(), sampler.value_bytes);
  const Launcher launcher(machine, sobol, work, pack);
  sampler.value_bytes == 4 ? launcher.run<float, u32>(sampler, "<float>")
                           : launcher.run<double, u64>(sampler, "<double>");
}

}  // namespace whitecap::rng
