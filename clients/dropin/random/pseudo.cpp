// XORWOW, MRG32k3a and Philox: Whitecap's generator in a vendor's ordering, with that vendor's rules for reseeding.
#include <array>

#include "clients/dropin/random/generator.hpp"
#include "clients/dropin/random/history.hpp"
#include "whitecap/random.hpp"

namespace whitecap::dropin::rng {
namespace {

enum Ordering { best = 100, standard = 101, seeded = 102, legacy = 103, dynamic = 104 };

whitecap_ordering ordering_of(int ordering) {
  if (!is_nvidia()) return WHITECAP_ORDERING_ROCRAND;
  return ordering == legacy ? WHITECAP_ORDERING_CURAND_LEGACY : WHITECAP_ORDERING_CURAND;
}

class Pseudo final : public Generator {
 public:
  Pseudo(int type, bool on_host, whitecap_engine engine)
      : Generator(type, on_host, std::array{"Philox", "XORWOW", "MRG32k3a"}[engine]),
        start_{.engine = engine, .ordering = ordering_of(standard)},
        source_(*context_, start_) {}

  void set_seed(std::uint64_t seed) override;
  void set_offset(std::uint64_t offset) override;
  void set_ordering(int ordering, bool has_vendor) override;
  void set_dimensions(unsigned /*dimensions*/) override {
    insist(false, type_error, "this generator is not quasi-random");
  }
  void generate_seeds() override;

 private:
  [[nodiscard]] whitecap_type word_type() const override { return WHITECAP_TYPE_U32; }
  void fill(const whitecap_distribution& distribution, void* output, std::int64_t count) override;
  void catch_up(const Twin& twin, const Stream& aside) const override;

  /// Goes on with other settings, from where the vendor's generator would.
  void restart(whitecap_generator_state settings);

  whitecap_generator_state start_;
  /// Since `start_`.
  History history_;
  /// The offset that the vendor's generator held at `start_`. See restart().
  std::uint64_t vendor_offset_ = 0;
  int ordering_ = standard;
  whitecap::Generator source_;
};

// hipRAND goes back to the offset that was last set. cuRAND adds what it has drawn to that offset, but for Philox it
// adds groups of four values to a count of values, and at an offset of 0 it keeps its place inside the group.
void Pseudo::restart(whitecap_generator_state settings) {
  std::uint64_t offset = vendor_offset_;
  if (is_nvidia()) {
    const std::uint64_t now = source_.state().offset;
    const std::uint64_t unit = start_.engine == WHITECAP_PHILOX ? 4 : 1;
    offset += now / unit - start_.offset / unit;
    settings.offset = offset == 0 ? now : offset;
  }
  source_.set_state(settings);
  start_ = settings;
  history_ = {};
  vendor_offset_ = offset;
}

void Pseudo::set_seed(std::uint64_t seed) {
  if (is_nvidia() && seed == start_.seed) return;
  whitecap_generator_state settings = start_;
  settings.seed = seed;
  restart(settings);
}

void Pseudo::set_offset(std::uint64_t offset) {
  whitecap_generator_state settings = start_;
  settings.offset = offset;
  source_.set_state(settings);
  start_ = settings;
  history_ = {};
  vendor_offset_ = offset;
}

void Pseudo::set_ordering(int ordering, bool has_vendor) {
  if (ordering == seeded && start_.engine == WHITECAP_XORWOW) lack("the seeded ordering");
  // It promises no particular values, so the default ordering will do where the vendor's library is absent.
  if (ordering == dynamic && !on_host_ && has_vendor) lack("the dynamic ordering");
  insist(ordering == best || ordering == standard || ordering == legacy || (ordering == dynamic && !on_host_),
         out_of_range, "this generator has no such ordering");
  if (is_nvidia() && ordering == ordering_) return;
  whitecap_generator_state settings = start_;
  settings.ordering = ordering_of(ordering);
  restart(settings);
  ordering_ = ordering;
}

void Pseudo::generate_seeds() {
  if (is_nvidia()) restart(start_);
}

void Pseudo::fill(const whitecap_distribution& distribution, void* output, std::int64_t count) {
  const bool in_pairs = distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL;
  insist(!in_pairs || count % 2 == 0 || !is_nvidia() || start_.engine == WHITECAP_PHILOX, length_not_multiple,
         "this generator makes normal values in pairs");
  insist(distribution.kind != WHITECAP_POISSON || distribution.a > 0, out_of_range, "lambda must be positive");
  source_.fill(distribution, output, count, stream_);
  history_.add(distribution, count);
}

void Pseudo::catch_up(const Twin& twin, const Stream& aside) const {
  if (ordering_ != standard) twin.require("SetGeneratorOrdering", ordering_);
  twin.require("SetPseudoRandomGeneratorSeed", start_.seed);
  twin.require("SetGeneratorOffset", start_.offset + history_.skipped());
  if (!on_host_) twin.require("GenerateSeeds");
  history_.repeat(twin, *context_, aside);
}

}  // namespace

std::unique_ptr<Generator> pseudo_generator(int type, bool on_host, whitecap_engine engine) {
  return std::make_unique<Pseudo>(type, on_host, engine);
}

}  // namespace whitecap::dropin::rng
