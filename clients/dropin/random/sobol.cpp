// The Sobol generators. A draw takes whole points, and writes one dimension after another.
#include "whitecap/sobol.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "clients/dropin/random/generator.hpp"

namespace whitecap::dropin::rng {
namespace {

constexpr int quasi_ordering = 201;
constexpr unsigned most_dimensions = 20000;

/// cuRAND scrambles with fixed tables, which its library hands out: other direction numbers, and a shift for each
/// dimension. The 32-bit ones are the high halves of these.
struct Scrambling {
  const std::uint64_t* directions = nullptr;
  const std::uint64_t* shifts = nullptr;
};

Scrambling scrambling_for(const Call& call) {
  constexpr int scrambled_joe_kuo_64 = 104;
  const VendorLibrary* const vendor = is_nvidia() ? any_vendor(call) : nullptr;
  Scrambling found;
  if (vendor == nullptr || vendor->call("curandGetDirectionVectors64", &found.directions, scrambled_joe_kuo_64) != 0 ||
      vendor->call("curandGetScrambleConstants64", &found.shifts) != 0) {
    lack(is_nvidia() ? "scrambled Sobol points without cuRAND's tables" : "hipRAND's scrambled Sobol points");
  }
  return found;
}

class Sobol final : public Generator {
 public:
  Sobol(const Origin& origin, int bits, bool scrambled)
      : Generator(origin, (scrambled ? "scrambled Sobol" : "Sobol") + std::to_string(bits)),
        sequence_{.bits = bits, .ordering = is_nvidia() ? WHITECAP_ORDERING_CURAND : WHITECAP_ORDERING_ROCRAND},
        scrambling_(scrambled ? scrambling_for(origin.call) : Scrambling{}) {}

  void set_seed(std::uint64_t /*seed*/) override {
    if (!is_nvidia()) lack("a seed for Sobol points");
    insist(false, type_error, "a quasi-random generator has no seed");
  }

  void set_offset(std::uint64_t offset) override { next_point_ = offset_ = offset; }
  void generate_seeds() override {}

  void set_ordering(int ordering) override {
    insist(ordering == quasi_ordering, out_of_range, "this generator has no such ordering");
    rewind_if_amds();
  }

  void set_dimensions(unsigned dimensions) override {
    require(dimensions >= 1 && dimensions <= most_dimensions, out_of_range, "the dimensions are not from 1 to 20,000");
    dimensions_ = static_cast<int>(dimensions);
    rewind_if_amds();
  }

  std::unique_ptr<Twin> twin(const VendorLibrary& vendor, const Refusal& /*refusal*/) override {
    std::unique_ptr<Twin> twin = new_twin(vendor);
    twin->require("SetQuasiRandomGeneratorDimensions", dimensions_);
    twin->require("SetGeneratorOffset", is_nvidia() ? next_point_ : offset_);
    if (!is_nvidia() && next_point_ != offset_) {
      repeat_aside(*twin, [&](const Stream& aside) { repeat_points(*twin, aside); });
    }
    return twin;
  }

 private:
  /// hipRAND goes back to its offset at each setting, so only draws can bring it to the next point.
  void repeat_points(const Twin& twin, const Stream& stream) const {
    const std::uint64_t piece = std::min<std::uint64_t>(next_point_ - offset_, (1 << 22) / dimensions_);
    const Buffer<double> scratch(*context_, piece * dimensions_);
    for (std::uint64_t point = offset_; point < next_point_; point += piece) {
      twin.require("GenerateUniformDouble", scratch.data(), std::min(piece, next_point_ - point) * dimensions_);
    }
    stream.synchronize();
  }

  void load_scrambling() {
    if (scrambling_.directions == nullptr || dimensions_ <= table_dimensions_) return;
    if (!origin_.on_host && is_capturing(stream_)) lack("a first draw of scrambled Sobol points in a graph");
    const int dimensions = std::clamp<int>(2 * table_dimensions_, dimensions_, most_dimensions);
    std::vector<std::byte> table(whitecap_sobol_table_bytes(dimensions));
    check(whitecap_sobol_make_table(dimensions, scrambling_.directions, scrambling_.shifts, table.data()));
    Buffer<std::byte> copy(*context_, table.size());
    copy.upload(table, stream_);
    sequence_.table = tables_.emplace_back(std::move(copy)).data();
    table_dimensions_ = dimensions;
  }

  void rewind_if_amds() {
    if (!is_nvidia()) next_point_ = offset_;
  }

  [[nodiscard]] whitecap_type word_type() const override {
    return sequence_.bits == 64 ? WHITECAP_TYPE_U64 : WHITECAP_TYPE_U32;
  }

  void fill(const whitecap_distribution& distribution, void* output, std::int64_t count) override {
    if (distribution.kind == WHITECAP_POISSON) lack("quasi-random Poisson counts");
    if (!is_nvidia()) {
      // rocRAND's normal values have an error of their own, and it counts points in 32 bits.
      const bool normal = distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL;
      const bool narrowed = whitecap_element_bytes(&distribution) * CHAR_BIT < static_cast<unsigned>(sequence_.bits);
      if (normal || narrowed) lack("hipRAND's normal values from Sobol points, and types narrower than the points");
      if (next_point_ > UINT32_MAX || static_cast<std::uint64_t>(count / dimensions_) > UINT32_MAX - next_point_) {
        lack("hipRAND's Sobol points past 2^32");
      }
    }
    insist(count % dimensions_ == 0, length_not_multiple, "the count is no multiple of the dimensions");
    load_scrambling();
    const std::int64_t points = count / dimensions_;
    const whitecap_sobol_block block{next_point_, points, 0, dimensions_, 1, points};
    check(whitecap_sobol_fill(context_->get(), &sequence_, &distribution, output, &block, stream_));
    next_point_ += points;
  }

  whitecap_sobol sequence_;
  Scrambling scrambling_;
  std::vector<Buffer<std::byte>> tables_;  ///< Each holds twice the last one's dimensions. Graphs may still read those.
  int table_dimensions_ = 0;
  int dimensions_ = 1;
  std::uint64_t offset_ = 0;
  std::uint64_t next_point_ = 0;
};

}  // namespace

std::unique_ptr<Generator> sobol_generator(const Origin& origin, int bits, bool scrambled) {
  return std::make_unique<Sobol>(origin, bits, scrambled);
}

}  // namespace whitecap::dropin::rng
