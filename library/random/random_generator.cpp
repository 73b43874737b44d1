// Checks a fill, hands it to the device, and only then moves the generator on.
#include "library/random/random_generator.hpp"

#include <utility>

#include "library/random/random_kernels.hpp"
#include "rng/engines.hpp"

namespace whitecap::library {
namespace {

/// In a vendor's ordering, what its formulas do not cover comes from this stream, which no lane reads.
constexpr rng::u64 spare_stream = rng::u64{1} << 63;

rng::Origin origin_of(const whitecap_generator_state& state) {
  const bool native = state.ordering == WHITECAP_ORDERING_NATIVE;
  return rng::origin_at(state.engine, state.seed, native ? state.stream : spare_stream, state.offset);
}

void require_native(const whitecap_generator_state& state) {
  if (state.ordering != WHITECAP_ORDERING_NATIVE) {
    throw std::invalid_argument("a state on the device needs the native ordering");
  }
}

void check_memory(RandomWork& work, const rng::Sampler& sampler, const rng::BlockLayout& layout, const void* output) {
  const std::int64_t begin = layout.begin * sampler.value_bytes;
  const std::int64_t end = layout.end * sampler.value_bytes;
  work.submission().check_pointer(output, begin, end, sampler.value_bytes, "the output");
  if (!sampler.lambdas) return;
  const int size = sampler.lambdas->wide ? 8 : 4;
  const auto bytes = static_cast<std::int64_t>(layout.count()) * size;
  work.submission().check_pointer(sampler.lambdas->data, 0, bytes, size, "the array of lambdas");
  const std::int64_t apart =
      reinterpret_cast<std::intptr_t>(sampler.lambdas->data) - reinterpret_cast<std::intptr_t>(output);
  if (apart < end && apart + bytes > begin) throw std::invalid_argument("the array of lambdas overlaps the output");
  if (!work.submission().capturing()) work.check_lambdas(*sampler.lambdas, layout.count());
}

}  // namespace

Generator::Generator(std::shared_ptr<Context> context, rng::Position position, bool state_on_device)
    : context_(std::move(context)), state_on_device_(state_on_device), position_(std::move(position)) {
  if (state_on_device) require_native(position_.state);
  if (!state_on_device || context_->is_cpu()) return;
  const rng::Origin origin = origin_of(position_.state);
  device_state_ = context_->trimming_if_full([&] { return context_->workspace().lease(sizeof origin); });
  const DeviceScope scope(context_->driver());
  context_->driver().upload(device_state(), &origin, sizeof origin);
}

rng::Position Generator::position(Stream stream) const {
  const std::lock_guard lock(mutex_);
  if (!device_state_) return position_;
  RandomWork work(*context_, stream, position_.state.engine);
  if (work.submission().capturing()) {
    throw std::invalid_argument("a state on the device cannot be read on a stream that is capturing");
  }
  const rng::Origin origin = work.read(device_state());
  return {{position_.state.engine, WHITECAP_ORDERING_NATIVE, origin.seed, origin.stream, origin.offset}, {}};
}

void Generator::set_position(rng::Position position, Stream stream) {
  const std::lock_guard lock(mutex_);
  if (state_on_device_) {
    require_native(position.state);
    if (position.state.engine != position_.state.engine) {
      throw std::invalid_argument("a state on the device cannot change its engine: make a new generator");
    }
  }
  if (device_state_) {
    RandomWork work(*context_, stream, position.state.engine);
    work.submission().keep(device_state_);
    work.store(device_state(), origin_of(position.state));
  }
  position_ = std::move(position);
}

void Generator::fill(const whitecap_distribution& distribution, void* output, const whitecap_block& block,
                     Stream stream) {
  const rng::Sampler sampler = rng::make_sampler(distribution);
  const rng::BlockLayout layout = rng::lay_out(block, sampler.parts);
  if (layout.whole == 0) return;

  const std::lock_guard lock(mutex_);
  const whitecap_generator_state& state = position_.state;
  const bool native = state.ordering == WHITECAP_ORDERING_NATIVE;
  if (!native && (!layout.contiguous() || layout.count() != layout.whole)) {
    throw std::invalid_argument("a vendor's ordering fills only whole, dense arrays: views need the native ordering");
  }
  RandomWork work(*context_, stream, state.engine);
  if (work.submission().capturing() && !device_state_) {
    throw std::invalid_argument(
        "the stream is capturing, and each replay would repeat the same numbers: create the generator with "
        "WHITECAP_STATE_ON_DEVICE");
  }
  if (layout.count() != 0) check_memory(work, sampler, layout, output);

  if (device_state_) {
    work.submission().keep(device_state_);
    work.fill_and_advance(device_state(), sampler, layout, output);
  } else if (const auto kind = native ? std::nullopt : rng::vendor_kind(distribution)) {
    rng::Position next = rng::after_vendor_values(position_, *kind, layout.whole);
    work.fill_vendor(rng::vendor_work(position_, distribution, output, layout.whole), *kind);
    position_ = std::move(next);
  } else {
    rng::Position next = rng::after_words(position_, layout.whole * sampler.words);
    work.fill(origin_of(state), sampler, layout, output);
    position_ = std::move(next);
  }
}

}  // namespace whitecap::library
