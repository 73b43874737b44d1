// A device with everything that its plans and generators share.
#include "library/runtime/context.hpp"

#include "library/runtime/workspace.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

// Of the cache of constants.
constexpr std::size_t max_entries = 256;
constexpr std::size_t max_bytes = 64 << 20;

}  // namespace

Context::Context(std::shared_ptr<Driver> driver, kernels::Target target)
    : driver_(std::move(driver)),
      target_(std::move(target)),
      constants_(max_entries, max_bytes),
      workspace_(std::make_unique<WorkspacePool>(driver_)),
      graphs_(*driver_) {
  log("open %s: %s, target %s", driver_->description().id.c_str(), driver_->description().name.c_str(),
      target_.name.c_str());
}

Context::~Context() {
  // A part may use those that were made before it.
  while (!parts_.empty()) parts_.pop_back();
  GraphKeeper::collect();
}

std::shared_ptr<const LoadedKernel> Context::load(const std::string& binary, const KernelSource& source) {
  return trimming_if_full([&] { return std::make_shared<LoadedKernel>(driver_, binary, source); });
}

std::shared_ptr<DeviceMemory> Context::allocate(std::size_t bytes) {
  GraphKeeper::collect();
  return trimming_if_full([&] { return std::make_shared<DeviceMemory>(driver_, bytes); });
}

std::shared_ptr<DeviceMemory> Context::upload(std::span<const std::byte> bytes) {
  std::shared_ptr<DeviceMemory> memory = allocate(bytes.size());
  const DeviceScope scope(*driver_);
  driver_->upload(memory->data(), bytes.data(), bytes.size());
  return memory;
}

std::shared_ptr<const DeviceMemory> Context::constant(const std::string& name, std::span<const std::byte> bytes) {
  return constants_.get(name, [&] { return upload(bytes); });
}

void Context::trim() {
  log("trim %s", driver_->description().id.c_str());
  GraphKeeper::collect();
  workspace_->trim();
  std::vector<ContextPart*> parts;
  {
    const std::lock_guard lock(parts_mutex_);
    // The last first, since what a part drops may go back to one that was made before it.
    for (const auto& [type, part] : parts_) parts.insert(parts.begin(), part.get());
  }
  for (ContextPart* part : parts) part->trim();
  constants_.clear();
}

}  // namespace whitecap::library
