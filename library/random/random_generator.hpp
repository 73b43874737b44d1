// A position in a random stream, kept on the host or on the device.
#pragma once

#include <memory>

#include "library/backends/fills.hpp"
#include "rng/sampling/draws.hpp"

namespace whitecap::library {

/// Each draw changes nothing if it throws.
class Generator {
 public:
  Generator(std::shared_ptr<Context> context, rng::Position position, bool state_on_device);
  /// Shares the other's position.
  Generator(std::shared_ptr<Context> context, const Generator& other);

  [[nodiscard]] rng::Position position(Stream stream) const;
  void set_position(rng::Position position, Stream stream);

  void fill(const whitecap_distribution& distribution, void* output, const whitecap_block& block, Stream stream);
  void set_allocator(const whitecap_allocator& allocator);
  void draw(const rng::Draw& draw, Stream stream);
  /// One element, on the host.
  void value(const whitecap_distribution& distribution, void* output);

 private:
  struct Shared;

  [[nodiscard]] rng::Origin* device_state() const { return static_cast<rng::Origin*>(device_state_.get()); }

  // These need the lock.
  [[nodiscard]] std::unique_ptr<RandomWork> work_on(Stream stream) const;
  /// Moves past so many words, if `body` returns that it has used them.
  template <typename Body>
  bool take_words(rng::u64 words, RandomWork& work, const Body& body);

  std::shared_ptr<Context> context_;
  std::shared_ptr<Shared> shared_;
  bool state_on_device_;
  whitecap_allocator allocator_{};      ///< For draws. The shared lock guards it.
  std::shared_ptr<void> device_state_;  ///< Only on a GPU. Then the shared position just names the engine.
};

}  // namespace whitecap::library
