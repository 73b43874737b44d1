// Cuts fills into threads' shares and launches them.
#include "library/random/random_kernels.hpp"

#include <algorithm>

#include "kernels/support/workers.hpp"
#include "rng/cpu_fill.hpp"
#include "rng/dense.hpp"
#include "rng/engines.hpp"

namespace whitecap::library {
namespace {

using rng::divided_up;
using rng::u32;
using rng::u64;

/// A core's least share of a fill, in values.
constexpr u64 cpu_grain = 1 << 16;

/// The most words that a thread makes after jumping to them. XORWOW's jumps cost ten times as much.
u64 words_a_jump(whitecap_engine engine) { return engine == WHITECAP_XORWOW ? 1024 : 512; }

KernelSource source_of(const std::string& definition) { return {rng::kernel_text(definition), rng::kernel_entry}; }

/// The dense kernels make their tables for one set of parameters.
bool has_dense_kernel(const rng::Sampler& sampler) { return !sampler.lambdas; }

void on_cores(u64 items, u64 values_an_item, const std::function<void(std::int64_t, std::int64_t)>& work) {
  kernels::parallel_for(static_cast<std::int64_t>(items),
                        static_cast<std::int64_t>(divided_up(cpu_grain, values_an_item)), work);
}

}  // namespace

std::vector<KernelSource> random_kernel_sources() {
  std::vector<KernelSource> sources;
  for (const std::string& definition : rng::representative_kernels()) sources.push_back(source_of(definition));
  return sources;
}

std::vector<KernelSource> sources_of_fill(whitecap_engine engine, const rng::Sampler& sampler) {
  const auto define = has_dense_kernel(sampler) ? rng::dense_kernel : rng::view_kernel;
  std::vector sources{source_of(define(engine, sampler, false))};
  if (sampler.lambdas) sources.push_back(source_of(rng::check_kernel()));
  return sources;
}

void RandomWork::fill(rng::Origin origin, const rng::Sampler& sampler, const rng::BlockLayout& layout, void* output) {
  if (layout.count() == 0) return;
  if (!context_.is_cpu()) return fill_on_gpu(&origin, false, sampler, layout, output);
  const rng::View& view = layout.view;
  on_cores(rng::piece_count(view, rng::cpu_run), std::min(view.row_length, rng::cpu_run),
           [&](u64 begin, u64 end) { rng::fill_pieces(engine_, origin, sampler, view, output, begin, end); });
}

void RandomWork::fill_and_advance(rng::Origin* state, const rng::Sampler& sampler, const rng::BlockLayout& layout,
                                  void* output) {
  // Compiled first: a failure between the two launches would leave words that are used but not counted.
  const Kernel advance = kernel(rng::advance_kernel(engine_));
  if (layout.count() != 0) fill_on_gpu(&state, true, sampler, layout, output);
  const rng::JumpTable* table = jumps();
  const u64 words = layout.whole * sampler.words;
  launch(advance, 1, 1, {&state, &table, &words});
}

void RandomWork::fill_vendor(rng::VendorWork work, rng::VendorKind kind) {
  const bool philox = engine_ == WHITECAP_PHILOX;
  for (rng::VendorFill& fill : work.fills) {
    const u64 slots = fill.slot_count();
    if (context_.is_cpu()) {
      fill.rounds_per_piece = philox ? 1 : 1024;
      on_cores(slots * divided_up(work.rounds, fill.rounds_per_piece), std::min<u64>(work.rounds, 1024),
               [&](u64 begin, u64 end) { rng::fill_lane_pieces(engine_, kind, fill, begin, end); });
      continue;
    }
    const u64 units = work.rounds * slots;
    fill.rounds_per_piece =
        philox ? share(units, 1, 16, rng::default_threads)
               : share(units, 64 / work.words, words_a_jump(engine_) / work.words, rng::default_threads);
    const u32 blocks_per_piece = divided_up(slots, rng::default_threads);
    const rng::JumpTable* table = jumps();
    launch(kernel(rng::vendor_kernel(engine_, kind)), blocks_per_piece * divided_up(work.rounds, fill.rounds_per_piece),
           rng::default_threads, {&fill, &table, &blocks_per_piece});
  }
}

void RandomWork::store(rng::Origin* state, rng::Origin origin) {
  launch(kernel(rng::store_kernel()), 1, 1, {&state, &origin});
}

void RandomWork::check_lambdas(rng::Lambdas lambdas, u64 count) {
  u64 index = 0;
  if (context_.is_cpu()) {
    while (index < count && rng::Lambdas::valid(lambdas[index])) ++index;
  } else {
    const Kernel check = kernel(rng::check_kernel());
    auto* const found = static_cast<u64*>(submission_.workspace(sizeof count));
    context_.driver().copy(found, &count, sizeof count, stream_);
    const u64 threads = divided_up(count, share(count, 1, 64, rng::default_threads));
    launch(check, divided_up(threads, rng::default_threads), rng::default_threads, {&lambdas, &count, &found});
    index = read(found);
  }
  if (index == count) return;
  const double lambda = lambdas.wide ? read(static_cast<const double*>(lambdas.data) + index)
                                     : read(static_cast<const float*>(lambdas.data) + index);
  rng::check_lambda(lambda, "lambda " + std::to_string(index));
}

RandomWork::Kernel RandomWork::kernel(const std::string& definition) {
  return context_.kernel(definition, [&] { return source_of(definition); });
}

const rng::JumpTable* RandomWork::jumps() {
  if (engine_ == WHITECAP_PHILOX) return nullptr;
  if (!jumps_) {
    jumps_ = context_.constant("jumps of engine " + std::to_string(engine_),
                               std::as_bytes(std::span(rng::jump_table(engine_), 1)));
    submission_.keep(jumps_);
  }
  return static_cast<const rng::JumpTable*>(jumps_->data());
}

void RandomWork::launch(const Kernel& kernel, u64 blocks, int threads, std::vector<const void*> arguments) {
  submission_.launch(kernel, {static_cast<std::int64_t>(blocks), threads, 0, const_cast<void**>(arguments.data())},
                     "random fill");
}

void RandomWork::fill_dense(const void* origin, bool on_device, const rng::Sampler& sampler, const rng::View& view,
                            void* output) {
  const u64 group_values = 4 / sampler.words;
  const u64 past_alignment = reinterpret_cast<std::uintptr_t>(output) / sampler.value_bytes % group_values;
  rng::DenseFill fill{output, view.first};
  fill.head = std::min((group_values - past_alignment) % group_values, view.row_length);
  fill.groups = (view.row_length - fill.head) / group_values;
  fill.tail = (view.row_length - fill.head) % group_values;
  const int threads = engine_ == WHITECAP_PHILOX ? rng::philox_threads : rng::linear_threads;
  if (engine_ == WHITECAP_PHILOX) {
    // A block that copies the normal's table needs more work to pay for it.
    fill.run = share(fill.groups, 1, sampler.from_normal ? 64 : 6, threads);
  } else {
    fill.run =
        divided_up(share(fill.groups, 16, words_a_jump(engine_) / 4, threads), rng::staged_groups) * rng::staged_groups;
  }
  const rng::JumpTable* table = jumps();
  launch(kernel(rng::dense_kernel(engine_, sampler, on_device)), divided_up(fill.groups, u64{fill.run} * threads) + 1,
         threads, {origin, &table, &fill, sampler.object.data()});
}

void RandomWork::fill_view(const void* origin, bool on_device, const rng::Sampler& sampler, const rng::View& view,
                           void* output) {
  const u64 run = engine_ == WHITECAP_PHILOX ? 8 : share(view.rows * view.row_length, 32, 512, rng::default_threads);
  const u64 blocks = std::min<u64>(divided_up(rng::piece_count(view, run), rng::default_threads),
                                   max_launch_blocks(context_.target(), rng::default_threads));
  const rng::JumpTable* table = jumps();
  launch(kernel(rng::view_kernel(engine_, sampler, on_device)), blocks, rng::default_threads,
         {origin, &table, &view, &run, &output, sampler.object.data()});
}

void RandomWork::fill_on_gpu(const void* origin, bool on_device, const rng::Sampler& sampler,
                             const rng::BlockLayout& layout, void* output) {
  if (layout.contiguous() && has_dense_kernel(sampler))
    return fill_dense(origin, on_device, sampler, layout.view, output);
  fill_view(origin, on_device, sampler, layout.view, output);
}

u64 RandomWork::share(u64 work, u64 least, u64 most, int threads) const {
  const kernels::Target& target = context_.target();
  const u64 resident = u64{1024} * target.multiprocessors;
  // Half the grid's limit leaves room for blocks that are only partly used.
  const u64 grid = max_launch_blocks(target, threads) / 2 * threads;
  return std::max(std::clamp(divided_up(work, resident), least, most), divided_up(work, grid));
}

}  // namespace whitecap::library
