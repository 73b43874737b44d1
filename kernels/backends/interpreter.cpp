// Prepares a program for the CPU and runs it.
//
// A cluster's threads are cut into chunks, each with a frame of values. A chunk runs from one barrier to the next on
// its own, which is as good as any other order in a program without races. Whatever is the same in every cluster
// (most addresses, the twiddles) is hoisted and computed once for a range of clusters.
#include "kernels/backends/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "kernels/backends/interpreter_steps.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::kernels {
namespace {

using namespace interpreter;

constexpr int line_bytes = 64;
constexpr int integer_bytes = lanes * sizeof(std::int64_t);

constexpr int whole_lines(int bytes) { return (bytes + line_bytes - 1) / line_bytes * line_bytes; }

/// A step whose `rows` still number values, not places in the frame.
struct UnplacedStep {
  Step step;
  int results = 0;
  int rows = 0;
  bool varies = false;  ///< From one cluster to the next.
  int phase = 0;        ///< The barriers before it.
};

struct Row {
  int bytes = 0;
  bool varies = false;
};

/// Rewrites instructions as steps: a cluster becomes one long block, and an access becomes a route, a move of bits and
/// conversions.
class Lowering {
 public:
  Lowering(const Program& program, InstructionSet instructions)
      : program_(program), loops_{program.precision, instructions}, values_(program.code.size()) {
    thread_ = compute({.op = Op::thread}, {});
    rank_ = compute({.op = Op::quotient, .immediate = program.threads}, {thread_});
    if (program.cluster > 1) thread_ = add_multiple(thread_, rank_, -program.threads);
    for (std::size_t i = 0; i < program.code.size(); ++i) values_[i] = lower(program.code[i]);
  }

  [[nodiscard]] const std::vector<UnplacedStep>& drafts() const { return drafts_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  /// Returns the first result; the others follow it.
  int emit(const Step& step, int results, int result_bytes, const std::vector<int>& operands, bool varies = false) {
    const int first = static_cast<int>(rows_.size());
    UnplacedStep draft{.step = step, .results = results, .varies = varies, .phase = phase_};
    for (const int operand : operands) draft.varies |= rows_[operand].varies;
    for (int i = 0; i < results; ++i) draft.step.rows[draft.rows++] = first + i;
    for (const int operand : operands) draft.step.rows[draft.rows++] = operand;
    rows_.insert(rows_.end(), results, {result_bytes, draft.varies});
    drafts_.push_back(draft);
    return first;
  }

  [[nodiscard]] int bytes_of(Type type) const {
    return type == Type::real ? lanes * size_of(program_.precision) : integer_bytes;
  }

  int compute(const Instruction& instruction, const std::vector<int>& operands) {
    const auto immediate =
        instruction.op == Op::real ? std::bit_cast<std::int64_t>(instruction.number) : instruction.immediate;
    return emit({.loop = loops_.compute(instruction), .immediate = immediate}, 1, bytes_of(instruction.type), operands,
                instruction.op == Op::cluster);
  }

  int add_multiple(int a, int b, std::int64_t factor) {
    return compute({.op = Op::add}, {a, compute({.op = Op::scale, .immediate = factor}, {b})});
  }

  /// An access's address and route.
  std::vector<int> locate(const Instruction& access) {
    const Buffer& buffer = program_.buffers[access.buffer];
    const bool ranked = buffer.space == Space::shared && program_.cluster > 1;
    const int size = size_of(buffer.scalar);
    std::vector<int>& found = locations_[{access.address, access.guard, access.owner, access.width, size, ranked}];
    if (!found.empty()) return found;

    int address = access.address == no_value ? compute({.op = Op::integer}, {}) : values_[access.address];
    if (ranked) {
      const int owner = access.owner == no_value ? rank_ : values_[access.owner];
      address = add_multiple(address, owner, whole_lines(program_.shared_bytes) / size);
    }
    const bool guarded = access.guard != no_value;
    const Step route{.loop = loops_.route(buffer.scalar, guarded), .immediate = access.width};
    const auto operands = guarded ? std::vector{address, values_[access.guard]} : std::vector{address};
    return found = {address, emit(route, 1, route_bytes, operands)};
  }

  int move(const Instruction& access) {
    const Buffer& buffer = program_.buffers[access.buffer];
    const int stored_bytes = lanes * size_of(buffer.scalar);
    Step step{.immediate = access.immediate,
              .pointer = buffer.space == Space::shared ? shared_pointer : buffer.pointer};
    std::vector<int> operands = locate(access);
    if (access.op == Op::load) {
      step.loop = loops_.load(buffer.scalar, access.width);
      return emit(step, access.width, stored_bytes, operands, buffer.space != Space::constant);
    }
    const Loop narrow = loops_.narrow(buffer.scalar);
    for (int w = 0; w < access.width; ++w) {
      const int value = values_[access.operands[w]];
      operands.insert(operands.begin() + w, narrow != nullptr ? emit({narrow}, 1, stored_bytes, {value}) : value);
    }
    step.loop = loops_.store(buffer.scalar, access.width);
    return emit(step, 0, 0, operands, true);
  }

  int call(const Instruction& instruction) {
    const auto row_or = [&](Value value, std::int64_t otherwise) {
      return value == no_value ? compute({.op = Op::integer, .immediate = otherwise}, {}) : values_[value];
    };
    std::vector<int> operands{row_or(instruction.guard, 1)};
    for (const Value operand : instruction.operands) operands.push_back(row_or(operand, 0));
    return emit({.loop = loops_.call(), .immediate = instruction.immediate}, 2, bytes_of(Type::real), operands, true);
  }

  int part(const Instruction& instruction) {
    const Value load = instruction.operands[0];
    const int bits = values_[load] + static_cast<int>(instruction.immediate);
    if (program_.code[load].op == Op::call) return bits;
    const Loop widen = loops_.widen(program_.buffers[program_.code[load].buffer].scalar);
    return widen != nullptr ? emit({widen}, 1, bytes_of(instruction.type), {bits}) : bits;
  }

  int lower(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::thread:
        return thread_;
      case Op::rank:
        return rank_;
      case Op::load:
      case Op::store:
        return move(instruction);
      case Op::call:
        return call(instruction);
      case Op::part:
        return part(instruction);
      case Op::retire:
      case Op::prefetch:
        return no_value;
      case Op::barrier:
      case Op::deliver:
        ++phase_;
        return no_value;
      default:
        std::vector<int> operands;
        for (const Value operand : instruction.operands) {
          if (operand != no_value) operands.push_back(values_[operand]);
        }
        return compute(instruction, operands);
    }
  }

  const Program& program_;
  Loops loops_;
  std::vector<int> values_;  ///< The row of each instruction.
  std::map<std::tuple<Value, Value, Value, int, int, bool>, std::vector<int>> locations_;
  std::vector<UnplacedStep> drafts_;
  std::vector<Row> rows_;
  int thread_ = 0;
  int rank_ = 0;
  int phase_ = 0;
};

/// Gives every value a place in the frame, reusing the one freed last, which is the likeliest to be in the cache.
/// Returns the frame's size.
std::uint32_t place_rows(std::vector<UnplacedStep>& drafts, const std::vector<Row>& rows) {
  constexpr std::size_t never = SIZE_MAX;
  std::vector<std::size_t> last_use(rows.size());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    for (int r = 0; r < drafts[i].rows; ++r) {
      const std::uint32_t row = drafts[i].step.rows[r];
      last_use[row] = drafts[i].varies && !rows[row].varies ? never : i;
    }
  }
  std::uint32_t frame_bytes = 0;
  std::vector<std::uint32_t> offsets(rows.size());
  std::map<int, std::vector<std::uint32_t>> unused;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    for (int r = 0; r < drafts[i].rows; ++r) {
      const std::uint32_t row = drafts[i].step.rows[r];
      if (r >= drafts[i].results) continue;
      std::vector<std::uint32_t>& places = unused[rows[row].bytes];
      if (places.empty()) places.push_back(std::exchange(frame_bytes, frame_bytes + rows[row].bytes));
      offsets[row] = places.back();
      places.pop_back();
    }
    for (int r = 0; r < drafts[i].rows; ++r) {
      const std::uint32_t row = drafts[i].step.rows[r];
      drafts[i].step.rows[r] = offsets[row];
      if (last_use[row] != i) continue;
      unused[rows[row].bytes].push_back(offsets[row]);
      last_use[row] = never;
    }
  }
  return frame_bytes;
}

void run_steps(const std::vector<Step>& steps, const std::vector<Chunk>& chunks) {
  for (const Chunk& chunk : chunks) {
    for (const Step& step : steps) step.loop(step, chunk);
  }
}

}  // namespace

struct Interpreter::Prepared {
  std::vector<Step> hoisted;
  std::vector<std::vector<Step>> phases;  ///< From barrier to barrier.
  int threads = 0;                        ///< A cluster.
  int shared_bytes = 0;                   ///< A cluster.
  std::size_t frame_bytes = 0;
  std::int64_t grain = 1;  ///< The clusters that are worth another thread.

  void run(const Arguments& arguments, std::int64_t begin, std::int64_t end) const {
    struct alignas(line_bytes) Line {
      std::array<std::byte, line_bytes> bytes;
    };
    std::vector<Chunk> chunks((threads + lanes - 1) / lanes);
    const std::size_t lines = (shared_bytes + chunks.size() * frame_bytes) / line_bytes;
    const auto scratch = std::make_unique_for_overwrite<Line[]>(lines);
    auto* const shared = reinterpret_cast<std::byte*>(scratch.get());

    for (int i = 0; Chunk & chunk : chunks) {
      chunk = {.frame = shared + shared_bytes + i * frame_bytes,
               .first_lane = i * lanes,
               .present = std::min(lanes, threads - i * lanes),
               .arguments = &arguments};
      for (int p = 0; p < shared_pointer; ++p) chunk.memory[p] = static_cast<std::byte*>(arguments.pointers[p]);
      chunk.memory[shared_pointer] = shared;
      ++i;
    }
    run_steps(hoisted, chunks);
    for (std::int64_t cluster = begin; cluster < end; ++cluster) {
      for (Chunk& chunk : chunks) chunk.cluster = arguments.first_cluster + cluster;
      for (const std::vector<Step>& phase : phases) run_steps(phase, chunks);
    }
  }
};

Interpreter::Interpreter(const Program& program, InstructionSet instructions) {
  const Lowering lowering(program, instructions);
  std::vector<UnplacedStep> drafts = lowering.drafts();
  std::stable_partition(drafts.begin(), drafts.end(), [](const UnplacedStep& draft) { return !draft.varies; });

  Prepared prepared{.threads = program.threads * program.cluster,
                    .shared_bytes = whole_lines(program.shared_bytes) * program.cluster,
                    .frame_bytes = place_rows(drafts, lowering.rows())};
  for (const UnplacedStep& draft : drafts) {
    if (draft.varies) prepared.phases.resize(draft.phase + 1);
    (draft.varies ? prepared.phases.back() : prepared.hoisted).push_back(draft.step);
  }
  constexpr std::int64_t steps_worth_a_thread = 40000;  // About 0.1 ms.
  prepared.grain = 1 + steps_worth_a_thread / (std::ssize(drafts) * ((prepared.threads + lanes - 1) / lanes));
  prepared_ = std::make_shared<const Prepared>(std::move(prepared));
}

void Interpreter::run(const Arguments& arguments, std::int64_t clusters) const {
  parallel_for(clusters, prepared_->grain,
               [&](std::int64_t begin, std::int64_t end) { prepared_->run(arguments, begin, end); });
}

}  // namespace whitecap::kernels
