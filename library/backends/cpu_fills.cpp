// Shares fills and steps among the CPU's cores.
#include "kernels/support/workers.hpp"
#include "library/backends/fills.hpp"
#include "rng/cpu/fill.hpp"
#include "rng/engines.hpp"

namespace whitecap::library {
namespace {

using rng::divided_up;
using rng::u64;

/// A core's least share of a fill, in values.
constexpr u64 grain = 1 << 15;

template <typename Work>
void on_cores(u64 items, u64 values_an_item, const Work& work) {
  const u64 least = divided_up(grain, values_an_item);
  if (items < 2 * least) return work(0, items);
  kernels::parallel_for(static_cast<std::int64_t>(items), static_cast<std::int64_t>(least), work);
}

class CpuWork final : public RandomWork {
 public:
  using RandomWork::RandomWork;

  [[nodiscard]] bool on_host() const override { return true; }

  std::byte* mailbox() override { return mailbox_.data(); }

  const void* constant(const std::string& /*name*/, std::span<const std::byte> bytes) override { return bytes.data(); }

  void fill(const rng::Sampler& sampler, const rng::View& view, void* output) override {
    on_cores(rng::piece_count(view, rng::cpu_run), std::min(view.row_length, rng::cpu_run),
             [&](u64 begin, u64 end) { rng::fill_pieces(engine_, origin_, sampler, view, output, begin, end); });
  }

  void fill_vendor(rng::VendorWork work, rng::VendorKind kind) override {
    for (rng::VendorFill& fill : work.fills) {
      fill.rounds_per_piece = rng::counter_based(engine_) ? 1 : 1024;
      on_cores(fill.slot_count() * divided_up(work.rounds, fill.rounds_per_piece), std::min<u64>(work.rounds, 1024),
               [&](u64 begin, u64 end) { rng::fill_lane_pieces(engine_, kind, fill, begin, end); });
    }
  }

  void run_task(const rng::Task& task) override {
    on_cores(task.count, task.cost, [&](u64 begin, u64 end) { task.on_cpu(task.step, begin, end); });
  }

 private:
  alignas(16) std::array<std::byte, mailbox_bytes> mailbox_{};
};

}  // namespace

std::unique_ptr<RandomWork> cpu_random_work(Context& context, Stream stream) {
  return std::make_unique<CpuWork>(context, stream);
}

}  // namespace whitecap::library
