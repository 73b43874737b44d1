// Runs any target's kernels under the checking interpreter, with no library and no device.
#include "tests/accuracy/checked_executor.hpp"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <sstream>
#include <utility>

#include "kernels/backends/interpreter.hpp"
#include "kernels/fft/generator.hpp"
#include "kernels/ir/alignment.hpp"
#include "kernels/ir/lowering.hpp"

namespace whitecap::accuracy {
namespace {

void expect_within(const char* what, std::int64_t amount, std::int64_t limit) {
  if (amount <= limit) return;
  throw std::runtime_error("the plan takes " + std::to_string(amount) + " " + what + ", past the limit of " +
                           std::to_string(limit));
}

/// Zeros that take no memory until they are written.
class Reservation {
 public:
  explicit Reservation(std::size_t bytes) : size_(bytes) {
    start_ = mmap(nullptr, size_ + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start_ == MAP_FAILED) throw std::bad_alloc();
    madvise(start_, size_, MADV_NOHUGEPAGE);
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { munmap(start_, size_ + 1); }

  [[nodiscard]] std::span<std::byte> bytes() const { return {static_cast<std::byte*>(start_), size_}; }

 private:
  void* start_;
  std::size_t size_;
};

}  // namespace

plan::Schedule schedule_of(const Case& test) {
  const kernels::Target target = target_named(test.target);
  const plan::Request request{.in_place = test.in_place, .workspace_limit = test.workspace_limit};
  try {
    plan::validate(test.problem);
    return plan::make_schedule(test.problem, target, request);
  } catch (const std::invalid_argument& refusal) {
    throw Refusal(refusal.what());
  } catch (const std::length_error& refusal) {
    throw Refusal(refusal.what());
  }
}

Compiled::Compiled(const Case& test) : schedule(schedule_of(test)) {
  const kernels::Target target = target_named(test.target);
  expect_within("bytes of workspace", schedule.workspace_bytes, test.workspace_limit);
  for (const plan::ScheduledPass& scheduled : schedule.passes) {
    kernels::Program& program = kernels.emplace_back(kernels::generate(scheduled.pass, target)).program;
    if (test.input_offset % 2 != 0 || test.output_offset % 2 != 0) program = kernels::for_any_alignment(program);
    expect_within("threads", program.threads, target.max_threads);
    expect_within("bytes of shared memory", program.shared_bytes, target.shared_bytes);
    expect_within("blocks a cluster", program.cluster, target.max_cluster);
  }
}

void Compiled::launch(const Case& test, const Planes& planes, std::span<std::byte> workspace, const Launch& run) const {
  const plan::Operands operands{.input = planes.input.origin,
                                .input_imaginary = planes.input_imaginary.origin,
                                .output = planes.output.origin,
                                .output_imaginary = planes.output_imaginary.origin,
                                .workspace = workspace.data(),
                                .inverse = test.inverse,
                                .scale = test.scale};
  plan::launch_all(schedule, operands, [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    const kernels::Kernel& kernel = kernels.at(pass);
    arguments.pointers[kernels::tables_pointer] = const_cast<std::byte*>(kernel.tables.data());
    const kernels::Regions regions =
        regions_of(arguments, {planes.input.extent, planes.input_imaginary.extent, planes.output.extent,
                               planes.output_imaginary.extent, workspace, kernel.tables});
    try {
      run(kernel.program, arguments, clusters, regions);
    } catch (const kernels::ProgramFault& fault) {
      throw kernels::ProgramFault("pass " + std::to_string(pass + 1) + ", " + fault.what());
    }
  });
}

void launch_on_zeros(const Case& test, const Compiled::Launch& run) {
  const Compiled compiled(test);
  const Layout input(test.problem, End::input);
  const Layout output(test.problem, End::output);
  const std::int64_t size = kernels::size_of(test.problem.precision);
  constexpr std::int64_t page = 4096;
  const std::int64_t before = (page - std::min(input.lowest(), output.lowest()) * size) / page * page;
  const std::int64_t share = before + (2 * page + std::max(input.highest(), output.highest()) * size) / page * page;
  const Reservation arrays(4 * share);
  const auto plane = [&](int number, const Layout& layout, int offset) {
    std::byte* origin = arrays.bytes().data() + number * share + before + offset * size;
    const Layout& other = test.in_place ? output : layout;
    return Plane{origin,
                 {origin + std::min(layout.lowest(), other.lowest()) * size,
                  origin + std::max(layout.highest(), other.highest()) * size}};
  };
  Planes planes{plane(0, input, test.input_offset), plane(1, input, test.input_offset),
                plane(2, output, test.output_offset), plane(3, output, test.output_offset)};
  if (test.in_place) planes = {planes.input, planes.input_imaginary, planes.input, planes.input_imaginary};
  const Reservation workspace(compiled.schedule.workspace_bytes);
  std::map<const kernels::Program*, std::function<void()>> last_launches;
  compiled.launch(test, planes, workspace.bytes(), [&](auto& program, auto& arguments, auto clusters, auto& regions) {
    last_launches[&program] = [=, &program, &run] { run(program, arguments, clusters, regions); };
  });
  for (const auto& [program, launch] : last_launches) launch();
}

std::shared_ptr<std::byte> CheckedExecutor::allocate(std::size_t bytes) const {
  const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
  return {memory, memory->data()};
}

void CheckedExecutor::copy(void* destination, const void* source, std::size_t bytes) const {
  std::memcpy(destination, source, bytes);
}

Transform CheckedExecutor::plan(const Case& test) const {
  Compiled compiled(test);
  for (kernels::Kernel& kernel : compiled.kernels) sabotage_(kernel);
  return [test, compiled = std::move(compiled), first = true](const Planes& planes) mutable {
    const bool checked = std::exchange(first, false);
    std::vector workspace(compiled.schedule.workspace_bytes, std::byte{0xff});
    compiled.launch(test, planes, workspace, [&](auto& program, auto& arguments, std::int64_t clusters, auto& regions) {
      if (checked) return kernels::run_checked(kernels::lowered(program), arguments, clusters, regions);
      kernels::Interpreter(program).run(arguments, clusters);
    });
  };
}

std::string CheckedExecutor::describe(const Case& test) const {
  const kernels::Target target = target_named(test.target);
  std::ostringstream text;
  text << plan::describe(schedule_of(test));
  try {
    launch_on_zeros(test, [&](auto& program, auto& arguments, std::int64_t clusters, auto& regions) {
      kernels::Profile cost;
      kernels::run_checked(program, arguments, 1, regions, &cost, target.wave);
      text << clusters << " clusters of " << program.code.size() << " instructions, the first with "
           << cost.real_operations << " real operations, " << cost.shared_wavefronts << " wavefronts ("
           << cost.bank_conflicts << " from conflicts), " << cost.loaded_bytes << " bytes loaded in "
           << cost.loaded_sectors << " sectors, " << cost.stored_bytes << " stored in " << cost.stored_sectors << ", "
           << cost.constant_sectors << " constant sectors\n";
    });
  } catch (const kernels::ProgramFault& fault) {
    text << fault.what() << "\n";
  }
  return text.str();
}

std::vector<std::string> CheckedExecutor::targets() const { return {"sm_90", "tiny", "gfx942", "tiny-cluster", "cpu"}; }

const Executor& executor() {
  static const CheckedExecutor checked;
  return checked;
}

}  // namespace whitecap::accuracy
