// What a pipeline's author can write: NumPy's and SciPy's operations, each as primitives of a graph.
//
// All of them check their operands, and throw std::invalid_argument with the operation's name and the value at fault.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::pipeline {

/// A node together with its graph, so that operators can add to it.
struct Value {
  Graph* graph = nullptr;
  Id id = 0;

  const Node* operator->() const { return &(*graph)[id]; }
  [[nodiscard]] Value operand(std::size_t k) const { return {graph, (*this)->operands[k]}; }
  [[nodiscard]] int rank() const { return static_cast<int>((*this)->shape.size()); }
};

using Values = std::vector<Value>;

/// Adds a primitive, or something simpler that equals it.
Value make(Graph& graph, const Node& node);

Value input(Graph& graph, Type type, const Shape& shape);
Value scalar(Graph& graph, Category category);
Value constant(Graph& graph, double number, Category category = Category::real);
Value zeros(Graph& graph, Type type, const Shape& shape);

/// The number, if all of a value's elements are one real constant.
std::optional<double> constant_in(const Graph& graph, Id id);
inline std::optional<double> constant_in(Value x) { return constant_in(*x.graph, x.id); }

// On each element, with broadcasting and promotion (elementwise.cpp).

/// A primitive of operands that are broadcast to one shape.
Value primitive(Op op, Type type, const Values& operands, std::vector<std::int64_t> integers = {});
Value apply(std::string_view operation, const Values& operands);
Value apply(kernels::Function function, const Values& operands);
Value cast(Value x, Type type);
/// The same values under a type that is taken to hold them.
Value retyped(Value x, Type type);
Value operator+(Value a, Value b);
Value operator-(Value a);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator*(Value a, double b);
Value operator/(Value a, Value b);
Value conjugate(Value z);
Value real(Value z);
Value imaginary(Value z);
Value join(Value re, Value im);
Value where(Value condition, Value a, Value b);

// Windows and sums (windows.cpp).

enum class Padding : std::uint8_t { zeros, reflect, wrap, edge };

/// An axis of x as a number from 0, given one that may count from the end.
int axis_of(Value x, int axis, const char* operation);

/// Elements start + step·i of an axis, with zeros outside it. The step is 1 or −1.
Value shift(Value x, int axis, std::int64_t start, std::int64_t length, int step = 1);
Value slice(Value x, int axis, std::int64_t start, std::int64_t step, std::int64_t length);
Value pad(Value x, int axis, std::int64_t before, std::int64_t after, Padding padding);
Value roll(Value x, int axis, std::int64_t amount);
Value transpose(Value x, const std::vector<int>& order);
Value reshape(Value x, Shape shape);
Value broadcast(Value x, const Shape& shape);
Value concatenate(const Values& pieces, int axis);
Value frames(Value x, int axis, std::int64_t length, std::int64_t hop);
Value overlap_add(Value x, int axis, std::int64_t hop);
Value sum(Value x, const std::vector<int>& axes, bool keep_axes, bool mean);
Value extreme(Value x, const std::vector<int>& axes, bool keep_axes, bool least);

struct Concatenation {
  int axis = 0;
  std::vector<Id> pieces;
};

/// What `concatenate` would have made a node from, if it could have from 2 to `most` pieces.
std::optional<Concatenation> as_concatenation(const Graph& graph, Id id, std::size_t most);

/// The view that takes a view's elements back to where they came from, which is its adjoint. `source` is the shape of
/// the view's operand. A broadcast's is a sum. The result has no operand yet.
Node undone(const Node& view, const Shape& source);

// Transforms (transforms.cpp).

enum class Norm : std::uint8_t { backward, ortho, forward };

/// A transform with SciPy's conventions; see whitecap_transform.
struct TransformOptions {
  Transform transform;
  std::vector<std::int64_t> lengths;  ///< −1 for the default.
  Norm norm = Norm::backward;
  bool orthogonalize = false;
};

Value transform(Value x, TransformOptions options);

/// The options for x, checked, with axes counted from 0 and no default lengths. The next two need these.
TransformOptions settled(Value x, TransformOptions options);

/// The factor of the norm.
double scale_of(const TransformOptions& options);

/// The unscaled transform that does all but that, unless there is none to do, or elements are conjugated or weighed.
std::optional<Transform> plain_transform(const TransformOptions& options);

/// The adjoint of the transform node y, applied to a value of y's shape.
Value adjoint_transform(Value y, Value gradient);

// Random sources (random.cpp).

/// Philox's standard normal values, or those uniform in [0, 1), as a fill of that shape from that offset gives them.
/// The seed and the stream broadcast against the shape.
Value random(bool normal, Type type, const Shape& shape, Value seed, Value stream, std::int64_t offset);

/// A block of the modes of the field that the plan is given, from index `first` on.
Value field_modes(Graph& graph, Type type, const Shape& first, const Shape& shape);

// Graphs from graphs (calls.cpp, derivatives.cpp). A mask has a flag for each input, or each output.

using Mask = std::vector<bool>;

/// A copy in which `replace` makes each kept node, given the copy so far, the node's id, and the node with its operands
/// already replaced. It has no limit on nodes.
Graph rewritten(const Graph& graph, const std::function<Value(Graph&, Id, Node)>& replace);

/// Adds `inner` to a graph, with `operands` for its inputs and then its scalars, and returns its outputs.
Values call(Graph& graph, const Graph& inner, const Values& operands);
Graph batched(const Graph& graph, const Mask& inputs, std::int64_t size);
Graph vjp(const Graph& graph, const Mask& inputs, const Mask& outputs);
Graph jvp(const Graph& graph, const Mask& inputs);

/// Makes x the graph's next output.
void add_output(Value x);

}  // namespace whitecap::plan::pipeline
