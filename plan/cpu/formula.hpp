// How one element of a pipeline's value is worked out from stored arrays, in operations on real numbers.
#pragma once

#include <array>
#include <optional>

#include "kernels/cpu/strips.hpp"
#include "plan/cpu/affine.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::cpu {

constexpr int none = -1;

/// An input, an output, or a value that is kept between two steps.
struct StoredArray {
  enum class Owner : std::uint8_t { input, output, plan };

  Owner owner = Owner::plan;
  int number = 0;  ///< Among the inputs or the outputs.
  pipeline::Type type;
  pipeline::Shape shape;
  pipeline::Shape strides;  ///< In elements. Until the plan's own are placed, only their order counts.
};

/// What formulas are made from.
struct Sources {
  const pipeline::Graph& graph;
  std::vector<StoredArray> arrays;
  std::vector<int> stored;    ///< By node, its array or none.
  std::vector<bool> uniform;  ///< By node, whether all its elements are one number, made from scalars and constants.
};

/// It holds where 0 ≤ index < length.
struct Guard {
  Affine index;
  std::int64_t length = 0;
  auto operator<=>(const Guard&) const = default;
};

/// An element of an array, or with no array the value of its one index. It is 0 unless all the guards hold.
struct Access {
  int array = none;
  std::vector<Affine> indices;
  std::vector<Guard> guards;
  bool bits = false;  ///< Its 64-bit integers are moved as they are, for a draw.
  auto operator<=>(const Access&) const = default;
};

struct Term {
  enum class Kind : std::uint8_t {
    literal,     ///< The number whose bits are `code`.
    scalar,      ///< That part of the execution's scalars.
    access,      ///< That access, or its real part.
    imaginary,   ///< The imaginary part of the access or the draw that is its operand.
    arithmetic,  ///< That kernels::cpu::Arithmetic.
    function,    ///< That kernels::Function.
    draw,        ///< That kernels::Routine, or its real part. The operands are its indices, in f64.
  };

  Kind kind = Kind::literal;
  bool wide = false;  ///< In f64.
  std::int64_t code = 0;
  std::array<int, 3> operands{none, none, none};  ///< Earlier terms.
  bool uniform = false;                           ///< It is the same for every element.
  auto operator<=>(const Term&) const = default;
};

/// About the vector instructions that a draw is worth.
constexpr double draw_operations = 64;

/// For the elements of one region.
struct Formula {
  Variables variables;
  std::vector<Access> accesses;
  std::vector<Term> terms;  ///< The result needs all but some imaginary parts, which follow their accesses.
  std::array<int, 2> result{none, none};  ///< The real part, and if it is complex the imaginary one.

  struct Product {
    int first = 0;  ///< Which of the two accesses is the first factor.
    kernels::cpu::Factor second = kernels::cpu::Factor::complex;
  };
  std::optional<Product> product;  ///< If all that it does is to multiply two arrays, as a filter does.
};

/// Formulas for regions that together cover a shape, with results that can be stored as `type`. The shape is the
/// node's, or its array's. It is cut where padding, a joint or a roll's seam begins, so that few guards are left to
/// test.
std::vector<Formula> formulas_of(const Sources& sources, pipeline::Id id, const pipeline::Shape& shape,
                                 pipeline::Type type);

/// The access, if a node only shows elements of one array, at addresses that rise evenly along each axis.
std::optional<Access> as_strided(const Sources& sources, pipeline::Id id);

}  // namespace whitecap::plan::cpu
