// A pipeline as data: a graph of a few primitive operations on whole arrays.
//
// What users call (operations.hpp) is written in these primitives. So only they need a derivative, a batching rule and
// a meaning in a kernel.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/ir/functions.hpp"
#include "plan/pipeline/types.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan::pipeline {

/// A node's place in its graph. Its operands come before it.
using Id = int;
using Shape = std::vector<std::int64_t>;

constexpr int max_nodes = 20000;

/// Below, x and y are a node's operands, and a, b and c its `integers`.
enum class Op : std::uint8_t {
  input,     ///< The execution's array number a.
  scalar,    ///< Its scalar number a.
  constant,  ///< The real number whose bits are a.
  arange,    ///< Each element's index.

  // On each element. The operands have the node's shape.
  retype,  ///< x, which the node's type holds exactly. If it has an integer, derivatives take it for a constant.
  add,
  multiply,
  negate,
  conjugate,
  real,
  imaginary,
  join,      ///< x + iy
  function,  ///< kernels::Function a, of real operands.
  draw,      ///< kernels::Routine a, at three indices. Each is a view of a source of integers, which it takes exactly.

  // Views: each element is an element of x, or 0 where that lies outside x.
  shift,      ///< Along axis a, element b + c·i, where c is 1 or −1. It crops, pads and reverses.
  roll,       ///< Along axis a, element (i + b) mod the length.
  shear,      ///< Along axis a, element i + c·j, where j is the index along axis b.
  transpose,  ///< Axis k is axis integers[k] of x.
  reshape,
  broadcast,  ///< Repeats the axes of x that have length 1. The rank stays.

  sum,        ///< Over the axes whose length becomes 1.
  maximum,    ///< Likewise, of real values. A NaN if any is one.
  transform,  ///< Unscaled; see `Transform`.
};

constexpr bool is_argument(Op op) { return op == Op::input || op == Op::scalar; }
constexpr bool is_elementwise(Op op) { return op >= Op::retype && op <= Op::draw; }
constexpr bool is_view(Op op) { return op >= Op::shift && op <= Op::broadcast; }
constexpr bool is_reduction(Op op) { return op == Op::sum || op == Op::maximum; }
/// Whether an element of the result is made of many of the operand's.
constexpr bool combines(Op op) { return is_reduction(op) || op == Op::transform; }

struct Node {
  Op op = Op::constant;
  Type type;
  Shape shape;
  std::vector<Id> operands;
  std::vector<std::int64_t> integers;

  [[nodiscard]] kernels::Function function() const { return static_cast<kernels::Function>(integers[0]); }
  [[nodiscard]] kernels::Routine routine() const { return static_cast<kernels::Routine>(integers[0]); }
  [[nodiscard]] double number() const;
  auto operator<=>(const Node&) const = default;
};

inline bool compares(const Node& node) { return node.op == Op::function && compares(node.function()); }

/// Whether a shift reaches outside its operand, which has that shape.
bool pads(const Node& shift, const Shape& source);

/// What a transform node's integers say. None of its axes has length 1 on the signal's side.
struct Transform {
  Kind kind = Kind::c2c;
  bool inverse = false;   ///< Only C2C has a choice.
  std::vector<int> axes;  ///< R2C and C2R halve the last.
  std::vector<Symmetry> symmetries;

  static Transform of(const Node& node);
  [[nodiscard]] std::vector<std::int64_t> integers() const;
};

class Graph {
 public:
  /// The node's id, which is an equal node's if there is one. Throws std::invalid_argument if it is ill-formed, and
  /// std::length_error past the limits.
  Id add(const Node& node);

  const Node& operator[](Id id) const { return *nodes_[id]; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }

  /// By node, whether an output depends on it.
  [[nodiscard]] std::vector<bool> live() const;
  /// By node, whether a copy needs it: it is live, or an argument, whose number must stay.
  [[nodiscard]] std::vector<bool> kept() const;

  Graph() = default;
  Graph(const Graph& other);
  Graph(Graph&&) = default;
  Graph& operator=(Graph other);
  ~Graph() = default;

  std::vector<Id> inputs;
  std::vector<Id> scalars;
  std::vector<Id> outputs;
  int limit = max_nodes;  ///< The planner lifts it for the nodes that it adds itself.

 private:
  std::map<Node, Id> ids_;
  std::vector<const Node*> nodes_;  ///< Into `ids_`, so a reference to a node outlasts further additions.
};

/// The source whose integers a node only shows, if a draw can read them.
std::optional<Id> source_of_integer(const Graph& graph, Id id);

/// The product of the lengths.
std::int64_t elements(const Shape& shape);

/// As in "(3, 4)".
std::string to_string(const Shape& shape);

/// Throws for a negative length, and past the limits on axes and elements.
void check_shape(const Shape& shape);

/// The outputs and what they need, one node a line. docs/formats.md defines the text.
std::string save(const Graph& graph);
Graph load(const std::string& text);

}  // namespace whitecap::plan::pipeline
