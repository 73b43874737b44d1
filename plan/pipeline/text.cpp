// A graph as text: a heading, a line for each node, and a last line that names the outputs.
#include <algorithm>
#include <array>
#include <locale>
#include <sstream>
#include <stdexcept>

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::pipeline {
namespace {

constexpr std::string_view heading = "whitecap pipeline 1";

constexpr std::array op_names{"input",    "scalar",    "constant",  "arange",  "retype",    "add",
                              "multiply", "negate",    "conjugate", "real",    "imaginary", "join",
                              "function", "draw",      "shift",     "roll",    "shear",     "transpose",
                              "reshape",  "broadcast", "sum",       "maximum", "transform"};
static_assert(op_names.size() == static_cast<std::size_t>(Op::transform) + 1);

template <class Integer>
std::string listed(const std::vector<Integer>& integers) {
  std::string text = " [";
  for (const Integer integer : integers) text += " " + std::to_string(integer);
  return text + " ]";
}

template <class Integer>
std::vector<Integer> read_list(std::istream& words) {
  std::vector<Integer> integers;
  char bracket = 0;
  if (words >> bracket; bracket == '[') {
    for (Integer integer = 0; (words >> std::ws).peek() != ']' && words >> integer;) integers.push_back(integer);
  }
  if (!(words >> bracket) || bracket != ']') throw std::invalid_argument("a list of integers is missing");
  return integers;
}

/// The first of `count` numbers to which `name` gives that word.
template <class Name>
int number_named(const std::string& word, int count, const Name& name) {
  for (int number = 0; number < count; ++number) {
    if (word == name(number)) return number;
  }
  throw std::invalid_argument("'" + word + "' is unknown");
}

Node read_node(const std::string& op, std::istream& words) {
  const auto next = [&] {
    std::string word;
    words >> word;
    return word;
  };
  Node node{static_cast<Op>(number_named(op, op_names.size(), [](int n) { return op_names[n]; }))};
  const std::string function = node.op == Op::function ? next() : "";
  const std::string first = next();
  const bool weak = first == "weak";
  node.type =
      type_numbered(number_named(weak ? next() : first, dtype_count, [](int n) { return name_of(type_numbered(n)); }));
  node.type.weak = weak;
  node.shape = read_list<std::int64_t>(words);
  node.operands = read_list<Id>(words);
  node.integers = read_list<std::int64_t>(words);
  if (node.op == Op::draw && !node.integers.empty() && node.integers[0] < kernels::own_routines)
    throw std::invalid_argument("it draws from no known distribution");
  if (node.op == Op::function) {
    node.integers = {number_named(function, kernels::function_count,
                                  [](int n) { return name_of(static_cast<kernels::Function>(n)); })};
  }
  return node;
}

}  // namespace

std::string save(const Graph& graph) {
  const std::vector<bool> kept = graph.kept();
  std::vector<Id> lines(kept.size());
  const auto renumbered = [&](std::vector<Id> ids) {
    for (Id& id : ids) id = lines[id];
    return listed(ids);
  };
  std::string text = std::string(heading) + "\n";
  for (Id id = 0, line = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (!kept[id]) continue;
    lines[id] = line++;
    const bool function = node.op == Op::function;
    text += op_names[static_cast<std::size_t>(node.op)] +
            (function ? std::string(" ") + name_of(node.function()) : "") + (node.type.weak ? " weak " : " ") +
            name_of(node.type) + listed(node.shape) + renumbered(node.operands) +
            (function ? " [ ]" : listed(node.integers)) + "\n";
  }
  return text + "outputs" + renumbered(graph.outputs) + "\n";
}

Graph load(const std::string& text) {
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  std::string first;
  std::getline(words, first);
  if (first.substr(0, first.find('\r')) != heading)
    throw std::invalid_argument("a saved pipeline begins with the line '" + std::string(heading) + "'");
  Graph graph;
  try {
    for (std::string op; words >> op;) {
      if (op != "outputs") {
        const Id expected = graph.size();
        if (graph.add(read_node(op, words)) != expected) throw std::invalid_argument("it repeats an earlier one");
        continue;
      }
      graph.outputs = read_list<Id>(words);
      const auto is_storable = [&](Id id) {
        return id >= 0 && id < graph.size() && graph[id].type.category != Category::integer;
      };
      if (!std::ranges::all_of(graph.outputs, is_storable)) throw std::invalid_argument("it names no possible output");
      if (words >> op) throw std::invalid_argument("more follows it");
      return graph;
    }
    throw std::invalid_argument("the text ends before the outputs");
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("line " + std::to_string(graph.size() + 2) + " of the saved pipeline: " + error.what());
  }
}

}  // namespace whitecap::plan::pipeline
