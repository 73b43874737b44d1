// Device memory for tables. A driver takes longer to map and unmap megabytes than a GPU takes to fill them, so the
// blocks of tables that have been dropped serve the next ones.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "library/runtime/context.hpp"

namespace whitecap::library {

class TableMemory {
 public:
  explicit TableMemory(Context& context) : context_(context) {}

  /// At least so many bytes. As with any DeviceMemory, their end waits for the device, and may follow the context's.
  std::shared_ptr<DeviceMemory> take(std::size_t bytes);

  void trim();

 private:
  using Blocks = std::list<std::shared_ptr<DeviceMemory>>;
  struct Spares {
    std::mutex mutex;
    Blocks blocks;  ///< The newest first. No queued work uses them.
  };
  struct Loan;

  Context& context_;
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace whitecap::library
