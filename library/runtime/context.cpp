// A device with everything that its plans and generators share.
#include "library/runtime/context.hpp"

#include "library/fft/variant.hpp"
#include "library/fft/wisdom_store.hpp"
#include "library/runtime/workspace.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

// Of each of the caches of schedules, variants and constants.
constexpr std::size_t max_entries = 256;
constexpr std::size_t max_bytes = 64 << 20;

}  // namespace

Context::Context(std::shared_ptr<Driver> driver, kernels::Target target)
    : driver_(std::move(driver)),
      target_(std::move(target)),
      kernels_(driver_),
      constants_(max_entries, max_bytes),
      schedules_(std::make_unique<Memo<VariantKey, plan::Schedule>>(max_entries, max_bytes)),
      variants_(std::make_unique<Memo<VariantKey, Variant>>(max_entries, max_bytes)),
      workspace_(std::make_unique<WorkspacePool>(driver_)),
      wisdom_(std::make_unique<WisdomStore>(driver_->description().name, target_)),
      graphs_(*driver_) {
  log("open %s: %s, target %s", driver_->description().id.c_str(), driver_->description().name.c_str(),
      target_.name.c_str());
}

Context::~Context() { GraphKeeper::collect(); }

std::shared_ptr<const plan::Schedule> Context::schedule(const plan::Problem& problem, const plan::Request& request,
                                                        const plan::PassNames& tuned) {
  return schedules_->get({problem, request, tuned}, [&] {
    return std::make_shared<plan::Schedule>(wise_schedule(problem, target_, request, tuned));
  });
}

std::shared_ptr<const LoadedKernel> Context::kernel(const KernelSource& source) {
  return trimming_if_full([&] { return kernels_.get(source); });
}

std::shared_ptr<const LoadedKernel> Context::kernel(const std::string& name,
                                                    const std::function<KernelSource()>& source) {
  return trimming_if_full([&] { return kernels_.get(name, source); });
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
  schedules_->clear();
  variants_->clear();
  constants_.clear();
  kernels_.clear();
}

}  // namespace whitecap::library
