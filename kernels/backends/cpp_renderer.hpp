// Writes a lowered program as a kernel in plain C++, a statement for each instruction. That is all that HIP needs.
#pragma once

#include <set>
#include <span>
#include <string>
#include <utility>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

class CppRenderer {
 public:
  explicit CppRenderer(const Program& program) : program_(program) {}
  virtual ~CppRenderer() = default;

  /// The kernel, without its prelude.
  std::string render();

 protected:
  /// Instructions in a row that have the same guard, or none.
  using Group = std::span<const Value>;

  /// Those of the kernel's declaration.
  [[nodiscard]] virtual std::string attributes() const;
  /// The statements that the kernel starts with.
  [[nodiscard]] virtual std::string opening() const;
  /// An expression for NaN, or else for infinity.
  [[nodiscard]] virtual std::string not_finite(bool nan) const;
  virtual void write(const std::string& source) { text_ += source; }
  /// With `avoid_branch`, a predicate would serve better than a branch.
  virtual void render_group(Group group, bool avoid_branch);
  /// What a load or a call needs before its guard is tested.
  virtual void declare_result(Value value);
  virtual void render_statement(Value value);
  /// How later statements refer to a value.
  [[nodiscard]] virtual std::string name(Value value) const;
  /// Where an access goes, without its immediate.
  [[nodiscard]] virtual std::string address(const Instruction& access) const;

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Instruction& code(Value value) const { return program_.code[value]; }
  [[nodiscard]] const Buffer& buffer(const Instruction& access) const { return program_.buffers[access.buffer]; }
  /// Whether a value is written out where it is used, and has no statement.
  [[nodiscard]] static bool is_inline(const Instruction& instruction);
  /// The variable that holds `address(access)`.
  [[nodiscard]] static std::string pointer(const Instruction& access);
  [[nodiscard]] std::string declare_buffer(std::size_t number) const;
  void write_statement(Value value, const std::string& statement);

 private:
  void render_phase(const std::vector<Value>& values, bool effects);
  void declare_pointer(const Instruction& access);
  [[nodiscard]] std::string run_type(const Instruction& access) const;
  [[nodiscard]] std::string literal(double number) const;
  [[nodiscard]] std::string access(Value value) const;
  [[nodiscard]] std::string call(Value value) const;
  [[nodiscard]] std::string statement(Value value) const;
  [[nodiscard]] std::string expression(const Instruction& instruction) const;

  const Program& program_;
  std::string text_;
  std::set<std::pair<int, Value>> pointers_;
};

}  // namespace whitecap::kernels
