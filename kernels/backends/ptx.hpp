// NVIDIA's side of the printed source: its preludes, and real arithmetic and memory accesses as inline PTX.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels::ptx {

extern const std::string_view f16_prelude;

/// Declares open_mailbox, finish_reads, arrive, await_cluster, receive and in_block.
extern const std::string_view cluster_prelude;

/// Waits for the stream's previous kernel. A grid of at most `small_grid` blocks then lets the next one start.
std::string follow_predecessor(int small_grid);

/// Where an access goes, as source text.
struct Place {
  std::string pointer;     ///< Without the instruction's immediate.
  std::string owner;       ///< Empty for the block's own memory.
  bool read_only = false;  ///< Take the path for memory that nothing writes.
};

/// A statement that loads an integer, `offset` entries after the place, into a variable.
std::string load_index(const std::string& variable, const Place& place, std::int64_t offset);

/// The register of a real value, or of one part of a load.
std::string register_of(Value value, std::int64_t part = 0);

/// Gathers instructions into one asm statement. Reals stay in named registers from one statement to the next, so that
/// NVRTC's front end and optimiser never see them: those would take half its time and improve nothing.
class Assembly {
 public:
  explicit Assembly(const Program& program);

  /// The statement that comes before all others.
  [[nodiscard]] std::string declarations() const;
  /// An expression of the source that reads a register.
  [[nodiscard]] std::string reading(const std::string& name) const;

  /// Operands for the instructions below, besides registers: a number, and a real expression of the source.
  [[nodiscard]] std::string literal(double number) const;
  std::string given(const std::string& expression) { return bind(single_ ? 'f' : 'd', expression); }

  void compute(Value value, std::vector<std::string> operands);
  void clear(Value load);
  /// Of numbers in the program's precision. Only a store has operands.
  void access(Value value, const Place& place, std::vector<std::string> operands);

  /// Instructions between these two run only where an expression of the source is true.
  void guard(const std::string& flag);
  void unguard() { predicate_ = {}; }

  /// The statement so far, or nothing. Further instructions start another.
  std::string finish();

 private:
  std::string bind(char constraint, const std::string& expression);
  void add(std::string_view operation, std::initializer_list<std::string_view> operands);

  const Program& program_;
  bool single_;
  std::string type_;
  std::string_view predicate_;
  std::string text_;
  std::vector<std::string> bound_;
};

}  // namespace whitecap::kernels::ptx
