// A position in a random stream, kept on the host or on the device.
#pragma once

#include <memory>
#include <mutex>

#include "library/runtime/context.hpp"
#include "rng/lanes.hpp"

namespace whitecap::library {

class Generator {
 public:
  Generator(std::shared_ptr<Context> context, rng::Position position, bool state_on_device);

  [[nodiscard]] rng::Position position(Stream stream) const;
  void set_position(rng::Position position, Stream stream);

  /// Changes nothing if it throws.
  void fill(const whitecap_distribution& distribution, void* output, const whitecap_block& block, Stream stream);

 private:
  [[nodiscard]] rng::Origin* device_state() const { return static_cast<rng::Origin*>(device_state_.get()); }

  std::shared_ptr<Context> context_;
  bool state_on_device_;
  std::shared_ptr<void> device_state_;  ///< Only on a GPU. Then `position_` just names the engine.
  mutable std::mutex mutex_;
  rng::Position position_;
};

}  // namespace whitecap::library
