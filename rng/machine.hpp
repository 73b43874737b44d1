// What a draw asks of the device that it runs on.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "rng/cpu/instructions.hpp"
#include "rng/layout.hpp"
#include "rng/sampler.hpp"
#include "rng/script.hpp"
#include "rng/team.hpp"

namespace whitecap::rng {

/// A step, with its type erased, and the indices that it is to run for.
struct Task {
  std::string spelling;
  const void* step;
  void (*on_cpu)(const void* step, u64 begin, u64 end);
  u64 count;
  u64 cost;       ///< About how many values one index makes.
  bool in_teams;  ///< Whether it is a TeamStep.
};

/// A test, with its type erased, and the indices that it takes.
struct CheckTask {
  const std::string& spelling;
  const void* test;
  u64 count;
};

/// A script, with its type erased, for a GPU's blocks to run.
struct ScriptTask {
  const char* spelling;
  const void* script;
  bool checked;
  u64 rows;
  u64 rows_a_block;
};

template <typename Step>
void run_range(const void* step, u64 begin, u64 end) {
  for (u64 index = begin; index < end; ++index) (*static_cast<const Step*>(step))(index);
}

/// Bytes of a caller's memory, which a draw may not both read and write.
struct Extent {
  const void* pointer;
  i64 begin;
  i64 end;
};

/// One call's work, in order on one stream.
class Machine {
 public:
  static constexpr bool launches_steps = true;

  virtual ~Machine() = default;

  /// Whether steps run on the host's few cores and not on a GPU's many threads.
  [[nodiscard]] virtual bool on_host() const = 0;
  /// Then nothing can be read.
  [[nodiscard]] virtual bool capturing() const = 0;
  /// Throws std::invalid_argument unless the device can use the bytes.
  virtual void check(const Extent& extent, std::size_t alignment, const char* name) const = 0;

  /// Aligned to 16 bytes. Call at most once.
  virtual std::byte* workspace(std::size_t bytes) = 0;
  /// Waits for the stream.
  virtual void read(void* host, const void* device, std::size_t bytes) = 0;
  /// Waits for the stream.
  virtual void write(void* device, std::span<const std::byte> bytes) = 0;
  /// Aligned to 16 bytes. Steps may write it, and the host may read that after `wait`.
  virtual std::byte* mailbox() = 0;
  virtual void wait() = 0;
  /// A copy on the device of bytes that last as long as the process, made once for each name.
  virtual const void* constant(const std::string& name, std::span<const std::byte> bytes) = 0;

  [[nodiscard]] virtual Start start() const = 0;
  /// From the draw's first word.
  virtual void fill(const Sampler& sampler, const View& view, void* output) = 0;
  virtual void run_task(const Task& task) = 0;

  /// Checks the parameters and draws in one launch. False if it has written nothing: because a parameter is bad, or
  /// because this device or size is not served so.
  virtual bool run_at_once(const ScriptTask& /*task*/) { return false; }

  /// Queues the check, and behind it the fills and steps of `draw`, which do nothing if it fails. Only then does it
  /// wait for the verdict. False as above.
  virtual bool run_guarded(const CheckTask& /*check*/, const std::function<void()>& /*draw*/) { return false; }

  void fill_array(const whitecap_distribution& distribution, void* output, u64 count) {
    fill(Sampler(distribution), dense_view(count), output);
  }

  void draw_bits(u64* bits, u64 count) { fill_array({WHITECAP_BITS, WHITECAP_TYPE_U64}, bits, count); }

  template <typename Step>
  void run(const Step& step, u64 count, u64 cost = 1, const std::string& spelling = Step::spelling) {
    run_task({spelling, &step, with_fma<run_range<Step>>(), count, cost, std::is_base_of_v<TeamStep, Step>});
  }

  static constexpr std::size_t mailbox_bytes = 128;

  /// The evidence of an index that fails the test. Waits for the stream, or finds nothing if that is capturing.
  template <typename Test>
  std::optional<typename Test::Evidence> search(const Test& test, u64 count, u64 cost,
                                                const std::string& test_spelling = Test::spelling) {
    if (capturing()) return std::nullopt;
    struct Report {
      u64 found;
      typename Test::Evidence evidence;
    };
    static_assert(sizeof(Report) <= mailbox_bytes);
    auto* const report = new (mailbox()) Report{};
    Search<Test> step{0, &report->found, nullptr, test};
    const std::string spelling = "Search<" + test_spelling + ">";
    run(step, count, cost, spelling);
    wait();
    if (report->found == 0) return std::nullopt;
    step.first = ~report->found;
    step.evidence = &report->evidence;
    run(step, 1, cost, spelling);
    wait();
    return report->evidence;
  }

  /// Runs the fills and steps of `draw`, unless `search` would find evidence.
  template <typename Test, typename Body>
  std::optional<typename Test::Evidence> run_if_good(const Test& test, u64 count, u64 cost, const Body& draw,
                                                     const std::string& test_spelling = Test::spelling) {
    if (run_guarded({test_spelling, &test, count}, std::cref(draw))) return std::nullopt;
    const auto bad = search(test, count, cost, test_spelling);
    if (!bad) draw();
    return bad;
  }

  /// Checks an array that is read while `output` is written.
  void check_input(const Extent& input, std::size_t alignment, const Extent& output, const std::string& name) const {
    check(input, alignment, name.c_str());
    const i64 apart = reinterpret_cast<std::intptr_t>(input.pointer) - reinterpret_cast<std::intptr_t>(output.pointer);
    if (apart + input.begin < output.end && apart + input.end > output.begin) {
      throw std::invalid_argument(name + " overlaps the output");
    }
  }
};

}  // namespace whitecap::rng
