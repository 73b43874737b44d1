// Checks a draw, hands it to the device, and only then moves the generator on.
#include "library/random/random_generator.hpp"

#include <mutex>
#include <utility>

#include "library/backends/backend.hpp"
#include "rng/arrays.hpp"
#include "rng/cpu/fill.hpp"
#include "rng/cpu/words.hpp"
#include "rng/engines.hpp"

namespace whitecap::library {
namespace {

using rng::u64;

bool is_native(const whitecap_generator_state& state) { return state.ordering == WHITECAP_ORDERING_NATIVE; }

/// In a vendor's ordering, what its formulas do not cover comes from a stream that no lane reads.
u64 stream_of(const whitecap_generator_state& state) { return is_native(state) ? state.stream : u64{1} << 63; }

rng::Origin origin_of(const whitecap_generator_state& state) {
  return rng::origin_at(state.engine, state.seed, stream_of(state), state.offset);
}

std::optional<rng::VendorKind> vendor_kind(const whitecap_generator_state& state,
                                           const whitecap_distribution& distribution) {
  return is_native(state) ? std::nullopt : rng::vendor_kind(distribution);
}

void require_native(const whitecap_generator_state& state) {
  if (!is_native(state)) throw std::invalid_argument("a state on the device needs the native ordering");
}

/// Runs `body`, and moves past so many words if it returns that it has used them.
template <typename Body>
bool advancing(rng::Position& position, u64 words, const Body& body) {
  rng::require_room(position.state, words);
  if (!body()) return false;
  if (is_native(position.state)) {
    position.state.offset += words;
  } else {
    position = rng::after_words(position, words);
  }
  return true;
}

/// Runs `body` on the VendorWork of values by a vendor's formulas, and then moves past them.
template <typename Body>
void advancing_lanes(rng::Position& position, const whitecap_distribution& distribution, void* output, u64 count,
                     const Body& body) {
  rng::Position next = rng::after_vendor_values(position, rng::vendor_kind(distribution).value(), count);
  body(rng::vendor_work(position, distribution, output, count));
  position = std::move(next);
}

/// Words that have been made ahead for single values. It moves no position, so nothing else need know of it.
class WordBuffer {
 public:
  void clear() { held_ = 0; }

  const rng::u32* at(const whitecap_generator_state& state, u64 count) {
    if (state.offset < first_ || state.offset - first_ + count > held_) {
      rng::WordReader reader(state.engine, origin_of(state));
      std::copy_n(reader.read(0, words_.size()), words_.size(), words_.begin());
      first_ = state.offset;
      held_ = words_.size();
    }
    return &words_[state.offset - first_];
  }

 private:
  u64 first_ = 0;
  u64 held_ = 0;
  std::array<rng::u32, 256> words_{};
};

/// Memory from a handle's own allocator, or none if that does not serve this call.
class CallersWorkspace {
 public:
  CallersWorkspace(Context& context, const whitecap_allocator& allocator, std::size_t bytes, Stream stream)
      : stream_(stream) {
    if (allocator.allocate == nullptr || bytes == 0) return;
    if (allocator.during_capture == 0 && Submission(context, stream).capturing()) return;
    loan_ = borrow_from(allocator, bytes, stream);
  }
  ~CallersWorkspace() {
    if (loan_.data != nullptr) loan_.allocator.release(loan_.allocator.user, loan_.data, loan_.bytes, stream_);
  }
  CallersWorkspace(const CallersWorkspace&) = delete;
  CallersWorkspace& operator=(const CallersWorkspace&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(loan_.data); }

 private:
  Stream stream_;
  WorkspacePool::Loan loan_;
};

}  // namespace

struct Generator::Shared {
  std::mutex mutex;
  rng::Position position;
  WordBuffer buffer;
};

Generator::Generator(std::shared_ptr<Context> context, rng::Position position, bool state_on_device)
    : context_(std::move(context)), shared_(std::make_shared<Shared>()), state_on_device_(state_on_device) {
  shared_->position = std::move(position);
  if (!state_on_device) return;
  require_native(shared_->position.state);
  if (!context_->driver().queues_work()) return;
  const rng::Origin origin = origin_of(shared_->position.state);
  device_state_ = context_->trimming_if_full([&] { return context_->workspace().lease(sizeof origin); });
  const DeviceScope scope(context_->driver());
  context_->driver().upload(device_state(), &origin, sizeof origin);
}

Generator::Generator(std::shared_ptr<Context> context, const Generator& other)
    : context_(std::move(context)), shared_(other.shared_), state_on_device_(false) {
  if (other.state_on_device_)
    throw std::invalid_argument("a state on the device cannot be shared with another context");
}

rng::Position Generator::position(Stream stream) const {
  const std::lock_guard lock(shared_->mutex);
  if (!device_state_) return shared_->position;
  const auto work = work_on(stream);
  if (work->capturing())
    throw std::invalid_argument("a state on the device cannot be read on a stream that is capturing");
  rng::Origin origin{};
  work->read(&origin, device_state(), sizeof origin);
  return {{shared_->position.state.engine, WHITECAP_ORDERING_NATIVE, origin.seed, origin.stream, origin.offset}, {}};
}

void Generator::set_position(rng::Position position, Stream stream) {
  const std::lock_guard lock(shared_->mutex);
  if (state_on_device_) {
    require_native(position.state);
    if (position.state.engine != shared_->position.state.engine) {
      throw std::invalid_argument("a state on the device cannot change its engine: make a new generator");
    }
  }
  if (device_state_) work_on(stream)->run(rng::StoreState{device_state(), origin_of(position.state)}, 1);
  shared_->position = std::move(position);
  shared_->buffer.clear();
}

std::unique_ptr<RandomWork> Generator::work_on(Stream stream) const {
  std::unique_ptr<RandomWork> work = backend_of(*context_).random_work(stream);
  const whitecap_generator_state& state = shared_->position.state;
  if (device_state_) {
    work->draw_from(state.engine, device_state_);
  } else if (work->capturing()) {
    throw std::invalid_argument(
        "the stream is capturing, and each replay would repeat the same numbers: create the generator with "
        "WHITECAP_STATE_ON_DEVICE, or in Python with a seed or a stream that is an array on the device");
  } else {
    work->draw_from(state.engine, origin_of(state));
  }
  return work;
}

template <typename Body>
bool Generator::take_words(u64 words, RandomWork& work, const Body& body) {
  if (!device_state_) return advancing(shared_->position, words, body);
  const whitecap_engine engine = shared_->position.state.engine;
  const rng::JumpTable* const jumps = work.jumps();
  const auto advance = [&](u64 times) {
    rng::visit_engine(engine, [&]<typename Engine>() {
      work.run(rng::Advance<Engine>{device_state(), jumps, words}, times, 1,
               "Advance<" + rng::engine_spelling(engine) + ">");
    });
  };
  advance(0);  // Compiled first: a failure after the draw would leave words that are used but not counted.
  if (!body()) return false;
  advance(1);
  return true;
}

void Generator::fill(const whitecap_distribution& distribution, void* output, const whitecap_block& block,
                     Stream stream) {
  const rng::Sampler sampler(distribution);
  const rng::BlockLayout layout = rng::lay_out(block, sampler.parts, distribution.arrays);
  if (layout.whole == 0) return;

  const std::lock_guard lock(shared_->mutex);
  rng::Position& position = shared_->position;
  if (!is_native(position.state) &&
      (layout.count() != layout.whole || !rng::lay_out(block, sampler.parts).contiguous())) {
    throw std::invalid_argument("a vendor's ordering fills only whole, dense arrays: views need the native ordering");
  }
  const auto work = work_on(stream);
  if (layout.count() != 0) {
    const rng::Extent written{output, layout.begin * sampler.value_bytes, layout.end * sampler.value_bytes};
    work->check(written, sampler.value_bytes, "the output");
    if (sampler.varies) rng::check_array_memory(*work, sampler, layout, written);
  }

  if (const auto kind = vendor_kind(position.state, distribution)) {
    if (sampler.varies) rng::check_array_values(*work, sampler, layout);
    const whitecap_distribution standard{distribution.kind == WHITECAP_UNIFORM ? WHITECAP_UNIFORM : WHITECAP_NORMAL,
                                         distribution.type, 0, 1};
    advancing_lanes(position, sampler.varies ? standard : distribution, output, layout.whole,
                    [&](rng::VendorWork lanes) {
                      work->fill_vendor(std::move(lanes), *kind);
                      if (sampler.varies) rng::apply_arrays(*work, sampler, layout.view, output);
                    });
  } else {
    take_words(layout.whole * sampler.words, *work, [&] {
      if (layout.count() == 0) return true;
      sampler.varies ? rng::fill_from_arrays(*work, sampler, layout.view, output)
                     : work->fill(sampler, layout.view, output);
      return true;
    });
  }
}

void Generator::set_allocator(const whitecap_allocator& allocator) {
  const std::lock_guard lock(shared_->mutex);
  allocator_ = allocator;
}

void Generator::draw(const rng::Draw& draw, Stream stream) {
  if (draw.words == 0) return;
  std::unique_lock lock(shared_->mutex);
  if (draw.run_at_once && context_->driver().queues_work()) {
    const auto work = work_on(stream);
    draw.check_memory(*work);
    if (take_words(draw.words, *work, [&] { return draw.run_at_once(*work); })) return;
  }
  const whitecap_allocator allocator = allocator_;
  lock.unlock();  // The allocator may wait for a thread that waits for this generator, as under Python's GIL.
  const CallersWorkspace callers(*context_, allocator, draw.parts.bytes(), stream);
  const std::lock_guard drawing(shared_->mutex);
  const auto work = work_on(stream);
  draw.check_memory(*work);
  take_words(draw.words, *work, [&] {
    draw.run(*work,
             draw.parts.within(callers.data() != nullptr ? callers.data() : work->workspace(draw.parts.bytes())));
    return true;
  });
}

void Generator::value(const whitecap_distribution& distribution, void* output) {
  const rng::Sampler sampler(distribution);
  if (sampler.varies) throw std::invalid_argument("the parameters of a single value must be single numbers");
  if (state_on_device_)
    throw std::invalid_argument("a single value needs the state on the host: fill one element instead");
  alignas(16) std::array<std::byte, 16> element{};

  const std::lock_guard lock(shared_->mutex);
  const whitecap_generator_state& state = shared_->position.state;
  if (const auto kind = vendor_kind(state, distribution)) {
    advancing_lanes(shared_->position, distribution, element.data(), 1, [&](rng::VendorWork lanes) {
      rng::VendorFill& fill = lanes.fills.front();
      fill.rounds_per_piece = 1;
      rng::fill_lane_pieces(state.engine, *kind, fill, 0, fill.slot_count());
    });
  } else {
    const int words = sampler.parts * sampler.words;
    advancing(shared_->position, words, [&] {
      rng::convert_words(sampler, shared_->buffer.at(state, words),
                         rng::site_at(state.engine, state.seed, stream_of(state), state.offset), sampler.parts,
                         element.data());
      return true;
    });
  }
  std::copy_n(element.begin(), sampler.parts * sampler.value_bytes, static_cast<std::byte*>(output));
}

}  // namespace whitecap::library
