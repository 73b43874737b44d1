// The memory of a call's random numbers, which the driver handles alike for every device.
#include "library/backends/fills.hpp"

#include "rng/engines.hpp"

namespace whitecap::library {

void RandomWork::draw_from(whitecap_engine engine, const rng::Origin& origin) {
  engine_ = engine;
  origin_ = origin;
}

void RandomWork::draw_from(whitecap_engine engine, const rng::Origin* state) {
  engine_ = engine;
  state_ = state;
}

void RandomWork::draw_from(whitecap_engine engine, const std::shared_ptr<void>& state) {
  submission_.keep(state);
  draw_from(engine, static_cast<const rng::Origin*>(state.get()));
}

const rng::JumpTable* RandomWork::jumps() {
  const rng::JumpTable* const table = rng::jump_table(engine_);
  if (table == nullptr) return nullptr;
  return static_cast<const rng::JumpTable*>(
      constant(std::string("jumps of ") + rng::engine_name(engine_), std::as_bytes(std::span(table, 1))));
}

void RandomWork::check(const rng::Extent& extent, std::size_t alignment, const char* name) const {
  submission_.check_pointer(extent.pointer, extent.begin, extent.end, alignment, name);
}

void RandomWork::read(void* host, const void* device, std::size_t bytes) {
  context_.driver().copy(host, device, bytes, stream_);
  wait();
}

void RandomWork::write(void* device, std::span<const std::byte> bytes) {
  context_.driver().copy(device, bytes.data(), bytes.size(), stream_);
  wait();  // A runtime may read the bytes only when the stream gets there.
}

rng::Start RandomWork::start() const {
  return {rng::site_at(engine_, origin_.seed, origin_.stream, origin_.offset), state_};
}

}  // namespace whitecap::library
