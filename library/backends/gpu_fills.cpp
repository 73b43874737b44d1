// Cuts fills into a GPU's threads' shares and launches them.
#include <algorithm>
#include <utility>

#include "library/backends/fills.hpp"
#include "library/backends/fills_mailbox.hpp"
#include "library/backends/named_kernels.hpp"
#include "rng/cpu/fill.hpp"
#include "rng/dense.hpp"
#include "rng/engines.hpp"
#include "rng/sources.hpp"

namespace whitecap::library {
namespace {

using rng::divided_up;
using rng::u32;
using rng::u64;

KernelSource source_of(const rng::KernelDefinition& definition) { return {definition.text(), rng::kernel_entry}; }

bool has_quick_f64(const kernels::Target& target) {
  return target.dialect == kernels::Dialect::cuda && target.f64_slowdown <= 2;
}

class GpuWork final : public RandomWork {
 public:
  GpuWork(Context& context, NamedKernels& kernels, Stream stream) : RandomWork(context, stream), kernels_(kernels) {}

  [[nodiscard]] bool on_host() const override { return false; }

  std::byte* mailbox() override { return own_mailbox().data(); }

  const void* constant(const std::string& name, std::span<const std::byte> bytes) override {
    submission_.keep(constants_.emplace_back(context_.constant(name, bytes)));
    return constants_.back()->data();
  }

  void fill(const rng::Sampler& sampler, const rng::View& view, void* output) override {
    view.rows == 1 && view.stride == 1 ? fill_dense(sampler, view, output) : fill_view(sampler, view, output);
  }

  void fill_vendor(rng::VendorWork work, rng::VendorKind kind) override {
    const rng::JumpTable* table = jumps();
    for (rng::VendorFill& fill : work.fills) {
      const u64 slots = fill.slot_count();
      const u64 units = work.rounds * slots;
      fill.rounds_per_piece =
          rng::counter_based(engine_)
              ? share(units, 1, 16, rng::default_threads)
              : share(units, 64 / work.words, rng::words_a_jump(engine_) / work.words, rng::default_threads);
      const u32 blocks_per_piece = divided_up(slots, rng::default_threads);
      // The host takes all of the work or none. A lane's jump costs it as much as some hundred values.
      const u64 host_values = fill.count + (rng::counter_based(engine_) ? 0 : 256 * slots);
      if (!launch(rng::vendor_kernel(engine_, kind), blocks_per_piece * divided_up(work.rounds, fill.rounds_per_piece),
                  rng::default_threads, {&fill, &table, &blocks_per_piece},
                  &fill == work.fills.data() ? std::optional(host_values) : std::nullopt))
        return fill_vendor_on_host(std::move(work), kind);
    }
  }

  void run_task(const rng::Task& task) override {
    const int threads = task.in_teams ? rng::team_threads : rng::default_threads;
    launch(rng::step_kernel(task.spelling, task.in_teams),
           blocks_for(task.count * (task.in_teams ? threads : 1), threads), threads, {task.step, &task.count});
  }

  bool run_at_once(const rng::ScriptTask& task) override {
    const u64 blocks = divided_up(task.rows, task.rows_a_block);
    const kernels::Target& target = context_.target();
    if (target.max_threads < rng::script_threads ||
        std::cmp_greater(blocks, max_launch_blocks(target, rng::script_threads)))
      return false;
    const rng::JumpTable* table = jumps();
    u32* const verdict = task.checked && !capturing() ? own_mailbox().new_verdict() : nullptr;
    launch(rng::script_kernel(engine_, task.spelling, state_ != nullptr), blocks, rng::script_threads,
           {origin_argument(), &table, task.script, &task.rows_a_block, &verdict});
    return verdict == nullptr || own_mailbox().verdict_is_good();
  }

  bool run_guarded(const rng::CheckTask& check, const std::function<void()>& draw) override {
    if (capturing()) return false;
    // No more blocks than run at once, since each ends with an atomic operation on one address.
    const u64 blocks = std::min(
        {blocks_for(check.count), u64{8} * context_.target().multiprocessors, u64{rng::CheckState::most_blocks}});
    const rng::Guard guard = own_mailbox().new_guard();
    u32* const verdict = own_mailbox().new_verdict();
    launch(rng::guard_kernel(check.spelling), blocks, rng::default_threads,
           {check.test, &check.count, &guard, &verdict});
    guard_ = guard;
    draw();
    guard_.reset();
    if (own_mailbox().verdict_is_good()) return true;
    // The guard must not serve another check before the kernels that it stops have read it.
    wait();
    return false;
  }

 private:
  Mailbox& own_mailbox() { return mailbox_ ? *mailbox_ : mailbox_.emplace(context_, stream_); }

  /// With no blocks, it only compiles. False if the caller is to compute its `host_values` itself.
  bool launch(rng::KernelDefinition definition, u64 blocks, int threads, std::initializer_list<const void*> given,
              std::optional<u64> host_values = std::nullopt) {
    std::array<const void*, 8> arguments{};
    std::ranges::copy(given, arguments.begin());
    if (guard_) {
      definition = rng::guarded(std::move(definition));
      arguments.at(given.size()) = &*guard_;
    }
    const auto kernel = kernels_.get(
        definition.name(), [&] { return source_of(definition); }, host_values);
    if (kernel && blocks > 0) {
      submission_.launch(kernel,
                         {.blocks = static_cast<std::int64_t>(blocks),
                          .threads = threads,
                          .arguments = const_cast<void**>(arguments.data()),
                          .early = context_.target().early_launch},
                         "random fill");
    }
    return kernel != nullptr;
  }

  /// For a kernel whose threads loop over whatever the grid leaves.
  [[nodiscard]] u64 blocks_for(u64 threads, int a_block = rng::default_threads) const {
    return std::min<u64>(divided_up(threads, a_block), max_launch_blocks(context_.target(), a_block));
  }

  [[nodiscard]] const void* origin_argument() const {
    return state_ != nullptr ? static_cast<const void*>(&state_) : &origin_;
  }

  void fill_dense(const rng::Sampler& sampler, const rng::View& view, void* output) {
    const rng::DeviceDistribution distribution = sampler.on_device();
    const u64 group_values = 4 / sampler.words;
    const u64 past_alignment = reinterpret_cast<std::uintptr_t>(output) / sampler.value_bytes % group_values;
    rng::DenseFill fill{.output = output, .first = view.first, .parameters = view.parameters};
    fill.head = std::min((group_values - past_alignment) % group_values, view.row_length);
    fill.groups = (view.row_length - fill.head) / group_values;
    fill.tail = (view.row_length - fill.head) % group_values;
    const int threads = rng::counter_based(engine_) ? rng::philox_threads : rng::linear_threads;
    if (rng::counter_based(engine_)) {
      // A block that copies the normal's table needs more work to pay for it.
      fill.run = share(fill.groups, 1, distribution.from_normal ? 64 : 6, threads);
      if (fill.run > 1) fill.run += fill.run % 2;  // Some kernels make their groups in pairs.
    } else {
      const u64 groups = share(fill.groups, 16, rng::words_a_jump(engine_) / 4, threads);
      fill.run = divided_up(groups, rng::staged_groups) * rng::staged_groups;
    }
    const rng::JumpTable* table = jumps();
    const bool host_could = state_ == nullptr && !sampler.varies && !guard_;
    const bool launched =
        launch(rng::dense_kernel(engine_, distribution, state_ != nullptr, has_quick_f64(context_.target())),
               divided_up(fill.groups, u64{fill.run} * threads) + 1, threads,
               {origin_argument(), &table, &fill, distribution.object.data()},
               host_could ? std::optional(view.row_length) : std::nullopt);
    if (!launched) fill_dense_on_host(sampler, view, output);
  }

  void fill_dense_on_host(const rng::Sampler& sampler, const rng::View& view, void* output) {
    std::vector<std::byte> values(view.row_length * sampler.value_bytes);
    rng::fill_pieces(engine_, origin_, sampler, view, values.data(), 0, rng::piece_count(view, rng::cpu_run));
    write(output, values);
  }

  void fill_vendor_on_host(rng::VendorWork work, rng::VendorKind kind) {
    void* const output = work.fills[0].output;
    std::vector<std::byte> values(work.fills[0].count * (kind.wide ? 8 : 4));
    for (rng::VendorFill& fill : work.fills) {
      fill.output = values.data();
      fill.rounds_per_piece = static_cast<u32>(work.rounds);
      rng::fill_lane_pieces(engine_, kind, fill, 0, fill.slot_count());
    }
    write(output, values);
  }

  void fill_view(const rng::Sampler& sampler, const rng::View& view, void* output) {
    const rng::DeviceDistribution distribution = sampler.on_device();
    const u64 run = rng::counter_based(engine_) ? rng::counter_run(sampler.varies, sampler.words)
                                                : share(view.rows * view.row_length, 32, 512, rng::default_threads);
    const rng::JumpTable* table = jumps();
    launch(rng::view_kernel(engine_, distribution, state_ != nullptr, view.rank),
           blocks_for(rng::piece_count(view, run)), rng::default_threads,
           {origin_argument(), &table, &view, &run, &output, distribution.object.data()});
  }

  /// How much of so much work one thread takes: enough threads to fill the device, within bounds on each one's share.
  [[nodiscard]] u64 share(u64 work, u64 least, u64 most, int threads) const {
    const kernels::Target& target = context_.target();
    const u64 resident = u64{1024} * target.multiprocessors;
    // Half the grid's limit leaves room for blocks that are only partly used.
    const u64 grid = max_launch_blocks(target, threads) / 2 * threads;
    return std::max(std::clamp(divided_up(work, resident), least, most), divided_up(work, grid));
  }

  NamedKernels& kernels_;
  std::optional<Mailbox> mailbox_;
  std::optional<rng::Guard> guard_;  ///< While there is one, every launch takes it.
  std::vector<std::shared_ptr<const DeviceMemory>> constants_;
};

}  // namespace

std::unique_ptr<RandomWork> gpu_random_work(Context& context, NamedKernels& kernels, Stream stream) {
  return std::make_unique<GpuWork>(context, kernels, stream);
}

std::vector<KernelSource> sources_of_fill(whitecap_engine engine, const rng::Sampler& sampler,
                                          const kernels::Target& target) {
  std::vector<KernelSource> sources;
  for (const rng::KernelDefinition& definition : rng::kernels_of_fill(engine, sampler, has_quick_f64(target)))
    sources.push_back(source_of(definition));
  return sources;
}

}  // namespace whitecap::library
