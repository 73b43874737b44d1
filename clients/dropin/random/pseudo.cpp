// XORWOW, MRG32k3a and Philox: Whitecap's generator in a vendor's ordering, with that vendor's rules for reseeding.
#include <array>

#include "clients/dropin/random/generator.hpp"
#include "clients/dropin/random/history.hpp"
#include "whitecap/random.hpp"

namespace whitecap::dropin::rng {
namespace {

enum Ordering { best = 100, standard = 101, seeded = 102, legacy = 103, dynamic = 104 };

/// So many values of XORWOW, in short draws on the host, take Whitecap about as long as the vendor's seeding.
constexpr std::uint64_t values_worth_a_seeding = 1 << 15;

/// On a GPU the vendor is a few microseconds faster at a short draw. So many of them lose about a millisecond.
constexpr std::uint64_t most_short_draws = 256;
constexpr std::uint64_t short_draw = 1 << 22;

whitecap_ordering ordering_of(int ordering) {
  if (!is_nvidia()) return WHITECAP_ORDERING_ROCRAND;
  return ordering == legacy ? WHITECAP_ORDERING_CURAND_LEGACY : WHITECAP_ORDERING_CURAND;
}

class Pseudo final : public Generator {
 public:
  Pseudo(const Origin& origin, whitecap_engine engine)
      : Generator(origin, std::array{"Philox", "XORWOW", "MRG32k3a"}[engine]),
        start_{.engine = engine, .ordering = ordering_of(standard)},
        source_(*context_, start_) {}

  void set_seed(std::uint64_t seed) override;
  void set_offset(std::uint64_t offset) override;
  void set_ordering(int ordering) override;
  void set_dimensions(unsigned /*dimensions*/) override {
    insist(false, type_error, "this generator is not quasi-random");
  }
  void generate_seeds() override;
  std::unique_ptr<Twin> twin(const VendorLibrary& vendor, const Refusal& refusal) override;

 private:
  [[nodiscard]] whitecap_type word_type() const override { return WHITECAP_TYPE_U32; }
  void fill(const whitecap_distribution& distribution, void* output, std::int64_t count) override;
  void fill_in_graph(const whitecap_distribution& distribution, void* output, std::int64_t count);
  /// Why the vendor's library should make a draw that Whitecap could make, or null.
  [[nodiscard]] const char* vendors_advantage(const whitecap_distribution& distribution, std::int64_t count) const;
  void seed_standby(const VendorLibrary& vendor);
  /// Whether the standby is ready. The first call after a new start seeds it.
  bool stand_by();
  void start_at(const whitecap_generator_state& settings);

  /// Goes on with other settings, from where the vendor's generator would.
  void restart(whitecap_generator_state settings);

  whitecap_generator_state start_;
  /// Since `start_`.
  History history_;
  std::uint64_t draws_made_ = 0;
  /// The offset that the vendor's generator held at `start_`. See restart().
  std::uint64_t vendor_offset_ = 0;
  int ordering_ = standard;
  whitecap::Generator source_;
  /// The vendor's generator, which has drawn nothing. Once seeded, it can take over even during a capture.
  std::unique_ptr<Twin> standby_;
  enum { unseeded, ready, absent } standby_state_ = unseeded;
  /// For captures that the standby is not ready for.
  std::optional<whitecap::Generator> graph_source_;
};

void Pseudo::start_at(const whitecap_generator_state& settings) {
  source_.set_state(settings);
  start_ = settings;
  history_ = {};
  draws_made_ = 0;
  standby_state_ = unseeded;
  graph_source_.reset();
}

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
  start_at(settings);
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
  start_at(settings);
  vendor_offset_ = offset;
}

void Pseudo::set_ordering(int ordering) {
  if (ordering == seeded && start_.engine == WHITECAP_XORWOW) lack("the seeded ordering");
  // It promises no particular values, so the default ordering will do where the vendor's library is absent.
  if (ordering == dynamic && !origin_.on_host && any_vendor(origin_.call) != nullptr) lack("the dynamic ordering");
  insist(ordering == best || ordering == standard || ordering == legacy || (ordering == dynamic && !origin_.on_host),
         out_of_range, "this generator has no such ordering");
  if (is_nvidia() && ordering == ordering_) return;
  whitecap_generator_state settings = start_;
  settings.ordering = ordering_of(ordering);
  restart(settings);
  ordering_ = ordering;
}

void Pseudo::generate_seeds() {
  if (is_nvidia()) restart(start_);
  if (!origin_.on_host && !is_capturing(stream_)) stand_by();
}

void Pseudo::fill(const whitecap_distribution& distribution, void* output, std::int64_t count) {
  const bool in_pairs = distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL;
  insist(!in_pairs || count % 2 == 0 || !is_nvidia() || start_.engine == WHITECAP_PHILOX, length_not_multiple,
         "this generator makes normal values in pairs");
  insist(distribution.kind != WHITECAP_POISSON || distribution.a > 0, out_of_range, "lambda must be positive");
  if (!origin_.on_host) {
    if (is_capturing(stream_)) return fill_in_graph(distribution, output, count);
    stand_by();
  }
  if (const char* const reason = vendors_advantage(distribution, count); reason != nullptr && stand_by())
    throw Refusal(Refusal::own, library.not_supported, reason);
  source_.fill(distribution, output, count, stream_);
  history_.add(distribution, count);
  ++draws_made_;
}

const char* Pseudo::vendors_advantage(const whitecap_distribution& distribution, std::int64_t count) const {
  // Each change of type leaves the lanes at more places, and a fill slows down with their number.
  if (history_.full()) return "the vendor is faster at draws that keep changing type";
  // Whitecap jumps to each lane's place in every draw, where the vendor seeds its lanes once and keeps them.
  const std::uint64_t drawn = source_.state().offset - start_.offset;
  if (origin_.on_host && start_.engine == WHITECAP_XORWOW && drawn + count > values_worth_a_seeding)
    return "the vendor is faster at long runs of this engine";
  if (!origin_.on_host && is_nvidia() && draws_made_ >= most_short_draws && (drawn + count) / draws_made_ < short_draw)
    return "the vendor is faster at many short draws";
  // In this range cuRAND rounds normal values, and so takes more than a word for each count.
  if (is_nvidia() && distribution.kind == WHITECAP_POISSON && distribution.a >= 2000 && distribution.a <= 400000)
    return "Whitecap's Poisson counts with this mean would leave the stream out of step";
  return nullptr;
}

// Each replay must give new values, which takes a state on the device. Whitecap has that only in its own ordering.
void Pseudo::fill_in_graph(const whitecap_distribution& distribution, void* output, std::int64_t count) {
  if (standby_state_ == ready) lack("the vendor's stream of numbers in a captured graph");
  if (!graph_source_) {
    const std::uint64_t unused_by_lanes = (std::uint64_t{1} << 62) + start_.offset;
    graph_source_.emplace(*context_, whitecap_generator_state{.seed = start_.seed, .stream = unused_by_lanes},
                          WHITECAP_STATE_ON_DEVICE);
  }
  graph_source_->fill(distribution, output, count, stream_);
}

void Pseudo::seed_standby(const VendorLibrary& vendor) {
  if (standby_ == nullptr) standby_ = new_twin(vendor);
  standby_->require("SetGeneratorOrdering", ordering_);
  standby_->require("SetPseudoRandomGeneratorSeed", start_.seed);
  standby_->require("SetGeneratorOffset", start_.offset);
  if (origin_.on_host) return;
  standby_->require("SetStream", stream_);
  standby_->require("GenerateSeeds");
}

// Seeding waits for the whole device, which would end a capture, and nothing tells in advance that one will come. So
// the standby is seeded at each call where the vendor's generator would have been.
bool Pseudo::stand_by() {
  if (standby_state_ != unseeded) return standby_state_ == ready;
  standby_state_ = absent;
  const VendorLibrary* const vendor = any_vendor(origin_.call);
  if (vendor == nullptr) return false;
  try {
    seed_standby(*vendor);
  } catch (const NoVendor&) {
    return false;
  }
  standby_state_ = ready;
  return true;
}

std::unique_ptr<Twin> Pseudo::twin(const VendorLibrary& vendor, const Refusal& /*refusal*/) {
  if (std::exchange(standby_state_, unseeded) != ready) seed_standby(vendor);
  std::unique_ptr<Twin> twin = std::move(standby_);
  repeat_aside(*twin, [&](const Stream& aside) { history_.repeat(*twin, *context_, aside); });
  return twin;
}

}  // namespace

std::unique_ptr<Generator> pseudo_generator(const Origin& origin, whitecap_engine engine) {
  return std::make_unique<Pseudo>(origin, engine);
}

}  // namespace whitecap::dropin::rng
