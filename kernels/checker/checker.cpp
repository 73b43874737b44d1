// The checking mode: the plainest reading of each instruction, over all the threads of a cluster in step.
// It shares no loop with the fast interpreter, so each is a test of the other.
#include "kernels/checker/checker.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "kernels/checker/costs.hpp"
#include "kernels/checker/races.hpp"
#include "kernels/checker/types.hpp"
#include "kernels/ir/builder.hpp"
#include "kernels/ir/functions.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::kernels {
namespace {

using namespace checker;
using std::to_string;

/// Numbers the values so that those alive together differ. A load's scalars lie in one slot.
std::vector<int> assign_slots(const Program& program) {
  std::vector<int> slots(program.code.size(), no_value);
  std::vector<int> unused;
  int count = 0;
  const auto claim = [&](Value value) {
    if (value == no_value || slots[value] != no_value) return;
    if (unused.empty()) unused.push_back(count++);
    slots[value] = unused.back();
    unused.pop_back();
  };
  for (auto position = static_cast<Value>(program.code.size()); position-- > 0;) {
    claim(position);
    for_each_use(program.code[position], claim);
    unused.push_back(slots[position]);
  }
  return slots;
}

template <class T>
T read_as(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void write_as(std::byte* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

template <class Real>
class Machine {
 public:
  Machine(const Program& program, const Arguments& arguments, const Regions& regions, Profile* profile, int wave)
      : program_(program),
        arguments_(arguments),
        regions_(regions),
        profile_(profile),
        wave_(wave),
        lanes_(program.threads * program.cluster),
        slots_(assign_slots(program)),
        addresses_(lanes_),
        shared_(static_cast<std::size_t>(program.shared_bytes) * program.cluster),
        races_(program) {
    values_.resize(slots_.empty() ? 0 : std::ranges::max(slots_) + 1);
    for (const Instruction& instruction : program.code) {
      if (instruction.op != Op::store) continue;
      const Buffer& buffer = program.buffers[instruction.buffer];
      if (buffer.space != Space::global) continue;
      const auto stored = regions[buffer.pointer];
      for (std::size_t p = 0; p < regions.size(); ++p) {
        written_[p] |= std::less{}(regions[p].data(), stored.data() + stored.size()) &&
                       std::less{}(stored.data(), regions[p].data() + regions[p].size());
      }
    }
  }

  void run(std::int64_t cluster) {
    cluster_ = cluster;
    staying_.clear();
    races_.start_cluster();
    received_.assign(program_.cluster, 0);
    for (position_ = 0; position_ < std::ssize(program_.code); ++position_) {
      const Instruction& instruction = program_.code[position_];
      execute(instruction);
      if (instruction.type == Type::integer && instruction.op != Op::load) check_range(instruction);
    }
    if (std::ranges::max(received_) > 0) {
      --position_;
      fail(0, "no delivery follows a store to a block, which may have exited");
    }
  }

 private:
  struct Slot {
    std::vector<std::int64_t> integers;  ///< Or flags.
    std::vector<Real> reals;
  };

  [[noreturn]] void fail(int lane, const std::string& fault) const {
    throw ProgramFault(name_instruction(program_, position_) + ", cluster " + to_string(cluster_) + ", block " +
                       to_string(lane / program_.threads) + ", thread " + to_string(lane % program_.threads) + ": " +
                       fault);
  }

  template <class T>
  T* row(Value value, int width = 1) {
    if (value == no_value) return nullptr;
    Slot& slot = values_[slots_[value]];
    std::vector<T>& numbers = std::get<std::vector<T>&>(std::tie(slot.integers, slot.reals));
    if (std::ssize(numbers) < lanes_ * width) numbers.resize(lanes_ * width);
    return numbers.data();
  }

  /// Sets the present instruction's value in each lane.
  template <class T, class Function>
  void set(Function function) {
    T* result = row<T>(position_);
    for (int lane = 0, count = lanes_; lane < count; ++lane) result[lane] = static_cast<T>(function(lane));
  }

  void execute(const Instruction& instruction) {
    if (instruction.op == Op::prefetch) return;
    if (instruction.op == Op::retire) {
      const auto* flag = row<std::int64_t>(instruction.operands[0]);
      return staying_.assign(flag, flag + lanes_);
    }
    if (!staying_.empty() && instruction.op >= Op::barrier) fail(0, "threads have retired before this barrier");
    if (instruction.op == Op::barrier) {
      races_.barrier(instruction.immediate == 1);
    } else if (instruction.op == Op::arrive) {
      if (!races_.arrive(instruction.immediate == 1)) fail(0, "the block has not awaited its last arrival");
    } else if (instruction.op == Op::await) {
      if (!races_.await()) fail(0, "the block has not arrived");
    } else if (instruction.op == Op::deliver) {
      deliver(instruction);
    } else if (instruction.op == Op::call) {
      call(instruction);
    } else if (instruction.op == Op::load || instruction.op == Op::store) {
      locate(instruction);
      const bool integers = is_index(program_.buffers[instruction.buffer].scalar);
      integers ? transfer<std::int64_t>(instruction) : transfer<Real>(instruction);
    } else if (instruction.type == Type::real) {
      compute_real(instruction);
    } else {
      compute_integer(instruction);
    }
  }

  /// On a GPU a wrong count would hang the block, or let it read too early.
  void deliver(const Instruction& instruction) {
    for (int block = 0; block < program_.cluster; ++block) {
      const int lane = block * program_.threads;
      const std::int64_t expected = row<std::int64_t>(instruction.operands[0])[lane];
      const std::int64_t arrived = received_[block];
      if (arrived != expected) fail(lane, to_string(arrived) + " bytes arrive, not " + to_string(expected));
    }
    received_.assign(program_.cluster, 0);
    races_.deliver();
  }

  void call(const Instruction& instruction) {
    Real* result = row<Real>(position_, 2);
    const auto* guard = row<std::int64_t>(instruction.guard);
    for (int lane = 0; lane < lanes_; ++lane) {
      std::array<double, 2> element{};
      if (guard == nullptr || guard[lane] != 0) {
        element = {row<Real>(instruction.operands[0])[lane], row<Real>(instruction.operands[1])[lane]};
        std::array<std::int64_t, hook_indices> index{};
        for (int k = 0; k < hook_indices && instruction.operands[2 + k] != no_value; ++k)
          index[k] = row<std::int64_t>(instruction.operands[2 + k])[lane];
        arguments_.hooks.call(instruction.immediate, element.data(), index.data());
      }
      for (const int part : {0, 1}) result[part * lanes_ + lane] = static_cast<Real>(element[part]);
    }
  }

  template <class T>
  void part(const Instruction& instruction) {
    const T* scalars = row<T>(instruction.operands[0]) + instruction.immediate * lanes_;
    set<T>([=](int i) { return scalars[i]; });
  }

  void compute_integer(const Instruction& instruction) {
    using T = std::int64_t;
    const T* a = row<T>(instruction.operands[0]);
    const T* b = row<T>(instruction.operands[1]);
    const T immediate = instruction.immediate;
    const auto exact = [&](int lane, bool overflowed, const T& result) {
      if (overflowed) fail(lane, "the integer overflows 64 bits");
      return result;
    };
    T result = 0;
    switch (instruction.op) {
      case Op::integer:
        return set<T>([=](int) { return immediate; });
      case Op::thread:
        return set<T>([&](int i) { return i % program_.threads; });
      case Op::rank:
        return set<T>([&](int i) { return i / program_.threads; });
      case Op::cluster:
        return set<T>([&](int) { return cluster_; });
      case Op::real_argument:
        return set<T>([&](int) { return arguments_.reals[immediate]; });
      case Op::integer_argument:
        return set<T>([&](int) { return arguments_.integers[immediate]; });
      case Op::add:
        return set<T>([&](int i) { return exact(i, __builtin_add_overflow(a[i], b[i], &result), result); });
      case Op::scale:
        return set<T>([&](int i) { return exact(i, __builtin_mul_overflow(a[i], immediate, &result), result); });
      case Op::quotient:
        return set<T>([&](int i) {
          if (a[i] < 0) fail(i, "the dividend " + to_string(a[i]) + " is negative");
          return a[i] / immediate;
        });
      case Op::minimum:
        return set<T>([=](int i) { return std::min(a[i], b[i]); });
      case Op::less:
        return set<T>([=](int i) { return a[i] < b[i]; });
      case Op::both:
        return set<T>([=](int i) { return a[i] & b[i]; });
      default:
        return part<T>(instruction);
    }
  }

  void compute_real(const Instruction& instruction) {
    if (instruction.op == Op::part) return part<Real>(instruction);
    if (instruction.op == Op::convert) {
      return set<Real>([integers = row<std::int64_t>(instruction.operands[0])](int i) { return integers[i]; });
    }
    const Real* a = row<Real>(instruction.operands[0]);
    const Real* b = row<Real>(instruction.operands[1]);
    const Real* c = row<Real>(instruction.operands[2]);
    const std::int64_t immediate = instruction.immediate;
    if (profile_ != nullptr && b != nullptr) {
      profile_->real_operations += std::int64_t{program_.cluster} * ((program_.threads + wave_ - 1) / wave_);
    }
    switch (instruction.op) {
      case Op::real:
        return set<Real>([&](int) { return instruction.number; });
      case Op::real_argument:
        return set<Real>(
            [&](int) { return sizeof(Real) == 8 ? arguments_.reals[immediate] : arguments_.single_reals[immediate]; });
      case Op::negate:
        return set<Real>([=](int i) { return -a[i]; });
      case Op::sum:
        return set<Real>([=](int i) { return a[i] + b[i]; });
      case Op::difference:
        return set<Real>([=](int i) { return a[i] - b[i]; });
      case Op::product:
        return set<Real>([=](int i) { return a[i] * b[i]; });
      case Op::function:
        return set<Real>([=](int i) {
          return evaluate<Real>(static_cast<Function>(immediate), a[i], b != nullptr ? b[i] : 0,
                                c != nullptr ? c[i] : 0);
        });
      default:
        return set<Real>([=](int i) {
          return std::fma((immediate & negate_product) != 0 ? -a[i] : a[i], b[i],
                          (immediate & negate_addend) != 0 ? -c[i] : c[i]);
        });
    }
  }

  void check_range(const Instruction& instruction) {
    const auto* values = row<std::int64_t>(position_);
    for (int lane = 0; lane < lanes_; ++lane) {
      if (values[lane] >= instruction.low && values[lane] <= instruction.high) continue;
      fail(lane, "the integer " + to_string(values[lane]) + " is outside its claimed range [" +
                     to_string(instruction.low) + ", " + to_string(instruction.high) + "]");
    }
  }

  /// Finds, checks and records the place that each lane touches.
  void locate(const Instruction& access) {
    const Buffer& buffer = program_.buffers[access.buffer];
    const bool shared = buffer.space == Space::shared;
    const int size = size_of(buffer.scalar);
    const int bytes = size * access.width;
    const auto* address = row<std::int64_t>(access.address);
    const auto* guard = row<std::int64_t>(access.guard);
    const auto* owner = row<std::int64_t>(access.owner);

    const auto region = regions_[buffer.pointer];
    const auto base = shared ? 0 : reinterpret_cast<std::uintptr_t>(arguments_.pointers[buffer.pointer]);
    const auto begin = shared ? 0 : static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(region.data()) - base);
    const auto end =
        begin + (shared ? program_.shared_bytes - (program_.cluster > 1 ? mailbox_bytes : 0) : std::ssize(region));

    for (int block = 0, lane = 0; block < program_.cluster; ++block) {
      for (int thread = 0; thread < program_.threads; ++thread, ++lane) {
        addresses_[lane] = no_address;
        if (guard != nullptr && guard[lane] == 0) continue;
        if (access.op == Op::store && !staying_.empty() && staying_[lane] == 0) fail(lane, "the thread has retired");
        const std::int64_t scalar = (address != nullptr ? address[lane] : 0) + access.immediate;
        std::int64_t offset = 0;
        if (__builtin_mul_overflow(scalar, size, &offset) || offset < begin || offset > end - bytes) {
          fail(lane, "scalar " + to_string(scalar) + " is out of bounds [" + to_string(begin / size) + ", " +
                         to_string(end / size) + ")");
        }
        addresses_[lane] = base + offset;
        if ((addresses_[lane] & (bytes - 1)) != 0) fail(lane, "scalar " + to_string(scalar) + " is misaligned");
        if (owner != nullptr) send(lane, owner[lane], bytes);
        if (shared) addresses_[lane] += program_.shared_bytes * (owner != nullptr ? owner[lane] : block);
        if (!shared && !written_[buffer.pointer]) continue;
        const Visit visit{
            buffer.space, access.op == Op::store, owner != nullptr, block, thread, addresses_[lane], bytes, scalar};
        if (const auto fault = races_.record(visit)) fail(lane, *fault);
      }
      for (int first = 0; profile_ != nullptr && first < program_.threads; first += wave_) {
        const std::span all(addresses_.data() + lane - program_.threads, program_.threads);
        count_access(*profile_, access.op, buffer.space, bytes,
                     all.subspan(first, std::min(wave_, program_.threads - first)));
      }
    }
  }

  void send(int lane, std::int64_t owner, int bytes) {
    if (owner < 0 || owner >= program_.cluster) fail(lane, "block " + to_string(owner) + " is outside the cluster");
    if (!races_.cluster_has_met())
      fail(lane, "no cluster barrier precedes this store to a block, which may not have started");
    received_[owner] += bytes;
  }

  template <class T>
  void transfer(const Instruction& access) {
    const Buffer& buffer = program_.buffers[access.buffer];
    const auto origin = buffer.space == Space::shared ? reinterpret_cast<std::uintptr_t>(shared_.data()) : 0;
    for (int w = 0; w < access.width; ++w) {
      const bool loads = access.op == Op::load;
      T* values = loads ? row<T>(position_, access.width) + w * lanes_ : row<T>(access.operands[w]);
      if (loads) std::fill_n(values, lanes_, 0);
      for (int lane = 0; lane < lanes_; ++lane) {
        if (addresses_[lane] == no_address) continue;
        auto* place = reinterpret_cast<std::byte*>(origin + addresses_[lane]) + w * size_of(buffer.scalar);
        loads ? read(buffer.scalar, place, values[lane]) : write(buffer.scalar, place, values[lane]);
      }
    }
  }

  static void read(Scalar scalar, const std::byte* place, std::int64_t& value) {
    value = scalar == Scalar::index ? read_as<std::int32_t>(place) : read_as<std::int64_t>(place);
  }
  static void write(Scalar, std::byte* place, std::int64_t value) { write_as(place, static_cast<std::int32_t>(value)); }

  static void read(Scalar scalar, const std::byte* place, Real& value) {
    const auto as = [&]<class T>(T) { value = static_cast<Real>(read_as<T>(place)); };
    if (scalar == Scalar::f16 || scalar == Scalar::bf16)
      value = (scalar == Scalar::f16 ? half::from_f16 : half::from_bf16)(read_as<std::uint16_t>(place));
    if (scalar == Scalar::f32) as(float{});
    if (scalar == Scalar::f64) as(double{});
    if (scalar == Scalar::i8) as(std::int8_t{});
    if (scalar == Scalar::i16) as(std::int16_t{});
    if (scalar == Scalar::i32) as(std::int32_t{});
    if (scalar == Scalar::i64) as(std::int64_t{});
    if (scalar == Scalar::u8) as(std::uint8_t{});
  }

  static void write(Scalar scalar, std::byte* place, Real value) {
    if (scalar == Scalar::f64) return write_as(place, static_cast<double>(value));
    if (scalar == Scalar::f32) return write_as(place, static_cast<float>(value));
    if (scalar == Scalar::u8) return write_as(place, static_cast<std::uint8_t>(value));
    write_as(place, (scalar == Scalar::f16 ? half::to_f16 : half::to_bf16)(static_cast<float>(value)));
  }

  const Program& program_;
  const Arguments& arguments_;
  const Regions& regions_;
  Profile* profile_;
  int wave_;
  int lanes_;
  std::array<bool, std::tuple_size_v<Regions>> written_{};  ///< Regions that no store can reach have no races.
  std::vector<int> slots_;
  std::vector<Slot> values_;
  std::vector<std::int64_t> staying_;      ///< By lane, once some have retired.
  std::vector<std::uintptr_t> addresses_;  ///< Of the present access; in shared memory, offsets in the cluster's.
  std::vector<std::byte> shared_;
  RaceDetector races_;
  std::vector<std::int64_t> received_;  ///< By block, since the last delivery.
  std::int64_t cluster_ = 0;
  Value position_ = 0;
};

}  // namespace

void run_checked(const Program& program, const Arguments& arguments, std::int64_t clusters, const Regions& regions,
                 Profile* profile, int wave) {
  check_types(program);
  const auto run_in = [&]<class Real>(Real) {
    Machine<Real> machine(program, arguments, regions, profile, wave);
    for (std::int64_t cluster = 0; cluster < clusters; ++cluster) machine.run(arguments.first_cluster + cluster);
  };
  program.precision == Scalar::f64 ? run_in(0.0) : run_in(0.0F);
}

}  // namespace whitecap::kernels
