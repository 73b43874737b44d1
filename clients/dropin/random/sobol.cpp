// The unscrambled Sobol generators. A draw takes whole points, and writes one dimension after another.
#include "whitecap/sobol.h"

#include <climits>

#include "clients/dropin/random/generator.hpp"

namespace whitecap::dropin::rng {
namespace {

constexpr int quasi_ordering = 201;
constexpr unsigned most_dimensions = 20000;

class Sobol final : public Generator {
 public:
  Sobol(const Origin& origin, int bits)
      : Generator(origin, "Sobol" + std::to_string(bits)),
        sequence_{.bits = bits, .ordering = is_nvidia() ? WHITECAP_ORDERING_CURAND : WHITECAP_ORDERING_ROCRAND} {}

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
    twin->require("SetGeneratorOffset", next_point_);
    return twin;
  }

 private:
  void rewind_if_amds() {
    if (!is_nvidia()) next_point_ = offset_;
  }

  [[nodiscard]] whitecap_type word_type() const override {
    return sequence_.bits == 64 ? WHITECAP_TYPE_U64 : WHITECAP_TYPE_U32;
  }

  void fill(const whitecap_distribution& distribution, void* output, std::int64_t count) override {
    if (distribution.kind == WHITECAP_POISSON) lack("quasi-random Poisson counts");
    // cuRAND takes its normal values from the first 32 or 53 bits, so their tails end sooner than Whitecap's.
    const bool normal = distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL;
    if (normal && sequence_.bits == 64) lack("cuRAND's normal values from 64-bit Sobol points");
    if (!is_nvidia()) {
      // rocRAND's normal values have an error of their own, and it counts points in 32 bits.
      const bool narrowed = whitecap_element_bytes(&distribution) * CHAR_BIT < static_cast<unsigned>(sequence_.bits);
      if (normal || narrowed) lack("hipRAND's normal values from Sobol points, and types narrower than the points");
      if (next_point_ > UINT32_MAX || static_cast<std::uint64_t>(count / dimensions_) > UINT32_MAX - next_point_) {
        lack("hipRAND's Sobol points past 2^32");
      }
    }
    insist(count % dimensions_ == 0, length_not_multiple, "the count is no multiple of the dimensions");
    const std::int64_t points = count / dimensions_;
    const whitecap_sobol_block block{next_point_, points, 0, dimensions_, 1, points};
    check(whitecap_sobol_fill(context_->get(), &sequence_, &distribution, output, &block, stream_));
    next_point_ += points;
  }

  whitecap_sobol sequence_;
  int dimensions_ = 1;
  std::uint64_t offset_ = 0;
  std::uint64_t next_point_ = 0;
};

}  // namespace

std::unique_ptr<Generator> sobol_generator(const Origin& origin, int bits) {
  return std::make_unique<Sobol>(origin, bits);
}

}  // namespace whitecap::dropin::rng
