// The Dirichlet and multinomial distributions.
#include "rng/sampling/draws.hpp"
#include "rng/sampling/vector_scripts.hpp"

namespace whitecap::rng {
namespace {

Rows rows_of(const whitecap_parameter_rows& given) {
  return {{given.data, checked_type(given.type, "the type of a parameter's array")}, given.stride};
}

void check_rows(const Machine& machine, const Rows& given, i64 rows, i64 length, const Extent& output,
                const std::string& name) {
  if (given.stride != 0 && rows - 1 > (i64{1} << 56) / std::abs(std::max<i64>(given.stride, -INT64_MAX))) {
    throw std::length_error(name + " spans more than 2^56 elements");
  }
  const i64 span = (rows - 1) * given.stride;
  const int bytes = bytes_of(given.numbers.type);
  machine.check_input({given.numbers.data, std::min<i64>(span, 0) * bytes, (std::max<i64>(span, 0) + length) * bytes},
                      bytes, output, name);
}

[[noreturn]] void refuse(const BadEntry& bad, bool shared, const std::string& name, const char* demand) {
  throw std::invalid_argument((shared ? "" : "row " + std::to_string(bad.row) + ": ") + name + " is " +
                              text_of(bad.value) + ", but must be " + demand);
}

void draw_counts(Machine& machine, const MultinomialScript& script, const Workspace& memory) {
  const auto bad = run_checked(machine, script, memory);
  if (!bad) return;
  const bool shared = script.shares_parameters();
  if (bad->column == script.given.length) refuse(*bad, shared, "n", "a whole number from 0 to 2^53");
  if (bad->column > script.given.length) refuse(*bad, shared, "the sum of all but the last probability", "at most 1");
  refuse(*bad, shared, "probability " + std::to_string(bad->column), "from 0 to 1");
}

}  // namespace

Draw dirichlet(i64 length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output, i64 rows) {
  const Type real = checked_type(type, "the type");
  if (!is_real(real)) {
    throw std::invalid_argument(std::string("Dirichlet vectors need a floating-point type, not ") + name_of(real));
  }
  const u64 total = elements_in(rows, length);
  if (total == 0) return {};
  const DirichletScript script{rows_of(alpha), static_cast<u64>(length), static_cast<u64>(rows), real, output};
  const bool shared = alpha.stride == 0;
  const auto check_memory = [=](const Machine& machine) {
    const Extent written = checked_output(machine, output, total, bytes_of(real));
    check_rows(machine, script.alpha, rows, length, written, "the array for alpha");
  };
  const auto run = [=](Machine& machine, const Workspace& memory) {
    if (const auto bad = run_checked(machine, script, memory)) {
      refuse(*bad, shared, "alpha " + std::to_string(bad->column), "0, or from 1e-100 to 1e100");
    }
  };
  return {script.words(), script.parts(), check_memory, run, at_once(script, length, shared)};
}

Draw multinomial(i64 length, const whitecap_parameter_rows& trials, const whitecap_parameter_rows& probabilities,
                 std::int64_t* output, i64 rows) {
  const u64 total = elements_in(rows, length);
  if (length == 0) throw std::invalid_argument("a multinomial distribution needs at least one outcome");
  if (total == 0) return {};
  const MultinomialScript script{{rows_of(trials), rows_of(probabilities), static_cast<u64>(length)},
                                 static_cast<u64>(rows),
                                 reinterpret_cast<u64*>(output)};
  const auto check_memory = [=](const Machine& machine) {
    const Extent written = checked_output(machine, output, total, 8);
    check_rows(machine, script.given.trials, rows, 1, written, "the array of trials");
    check_rows(machine, script.given.probabilities, rows, length, written, "the array of probabilities");
  };
  const auto run = [=](Machine& machine, const Workspace& memory) { draw_counts(machine, script, memory); };
  return {script.words(), script.parts(), check_memory, run, at_once(script, length, script.shares_parameters())};
}

}  // namespace whitecap::rng
