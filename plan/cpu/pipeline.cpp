#include "plan/cpu/pipeline.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "kernels/support/numbers.hpp"
#include "plan/fusion/cuts.hpp"
#include "plan/fusion/fuse.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::cpu {
namespace {

using pipeline::Graph;
using pipeline::Id;
using pipeline::Op;
using pipeline::Shape;
using pipeline::Type;

/// Each round of maps starts again from the stored values, so a longer chain of transforms could take quadratic time.
constexpr int most_rounds = 16;
/// About the largest transform that the interpreter does in one pass.
constexpr std::int64_t points_of_one_pass = 1 << 15;

class Cutter {
 public:
  Cutter(const Graph& graph, const std::vector<Shape>& strides, const kernels::Target& target)
      : graph_(graph), strides_(strides), target_(target), users_(graph.size()) {
    const std::vector<bool> live = graph.live();
    std::vector<std::size_t> round(graph.size());
    for (Id id = 0; id < graph.size(); ++id) {
      if (!live[id]) continue;
      const pipeline::Node& node = graph[id];
      for (const Id operand : node.operands) {
        users_[operand].push_back(id);
        round[id] = std::max(round[id], round[operand]);
      }
      suitable_ = suitable_ && pipeline::elements(node.shape) > 0;
      if (node.op != Op::transform) continue;
      const Type from = graph[node.operands[0]].type;
      suitable_ = suitable_ && kernels::working_precision(from.scalar) == from.scalar && from.is_floating() &&
                  from.scalar == node.type.scalar && !from.weak && !node.type.weak;
      largest_ = std::max(largest_, pipeline::elements(node.shape));
      std::int64_t points = 1;
      for (const int axis : pipeline::Transform::of(node).axes) points *= node.shape[axis];
      most_points_ = std::max(most_points_, points);
      rounds_.resize(std::max(rounds_.size(), ++round[id]));
      rounds_[round[id] - 1].push_back(id);
    }
    for (int k = 0; k < std::ssize(graph.inputs); ++k)
      stored_[graph.inputs[k]] = {{.array = Array::input, .number = k}, strides[k]};
  }

  std::optional<SegmentedPipeline> run() {
    if (!suitable_ || rounds_.empty() || rounds_.size() > most_rounds) return std::nullopt;
    for (const std::vector<Id>& transforms : rounds_) {
      std::vector<Wanted> wanted;
      std::map<Id, Stored> sources;
      for (const Id id : transforms) {
        const Id source = source_of(id);
        const bool widens = needs_imaginary_parts(id);
        if (const auto found = stored_.find(source); found != stored_.end() && !widens) {
          sources[id] = found->second;
          continue;
        }
        const Type type = widens ? pipeline::complex_type(graph_[id].type) : graph_[source].type;
        sources[id] = new_array(graph_[source].shape, type);
        sources[id].disposable = true;
        wanted.push_back({source, type, sources[id]});
      }
      add_maps(wanted);
      for (const Id id : transforms) add_transform(id, sources[id]);
    }
    std::vector<Wanted> rest;
    for (int k = 0; k < std::ssize(graph_.outputs); ++k) {
      const Id id = graph_.outputs[k];
      const auto found = stored_.find(id);
      if (found == stored_.end() || found->second.place.array != Array::output || found->second.place.number != k)
        rest.push_back({id, graph_[id].type, output(k)});
    }
    add_maps(rest);
    if (!suitable_) return std::nullopt;
    place_arrays();
    return std::move(result_);
  }

 private:
  struct Stored {
    Place place;
    Shape strides;
    bool disposable = false;  ///< Only one transform reads it.
  };
  struct Wanted {
    Id id;
    Type type;
    Stored where;
  };

  [[nodiscard]] Stored output(int k) const {
    return {{.array = Array::output, .number = k}, strides_[graph_.inputs.size() + k]};
  }

  Stored new_array(const Shape& shape, Type type) {
    array_bytes_.push_back(kernels::round_up(pipeline::elements(shape) * type.bytes(), 64));
    return {{.array = Array::workspace, .number = static_cast<int>(array_bytes_.size()) - 1},
            fusion::row_major_strides(shape)};
  }

  [[nodiscard]] bool needs_imaginary_parts(Id transform) const {
    const Kind kind = pipeline::Transform::of(graph_[transform]).kind;
    return (kind == Kind::c2c || kind == Kind::c2r) && !graph_[graph_[transform].operands[0]].type.is_complex();
  }

  /// A transform's operand before any zeros are appended along the transform's axes.
  [[nodiscard]] Id source_of(Id transform) const {
    const std::vector<int> axes = pipeline::Transform::of(graph_[transform]).axes;
    for (Id id = graph_[transform].operands[0];; id = graph_[id].operands[0]) {
      const pipeline::Node& node = graph_[id];
      if (node.op != Op::shift || stored_.contains(id)) return id;
      const std::int64_t axis = node.integers[0];
      if (node.integers[1] != 0 || node.integers[2] != 1 || std::ranges::count(axes, axis) == 0 ||
          graph_[node.operands[0]].shape[axis] > node.shape[axis])
        return id;
    }
  }

  /// Works out some values from the stored ones, with a pipeline that has no transform.
  void add_maps(const std::vector<Wanted>& wanted) {
    if (wanted.empty()) return;
    std::vector<bool> needed(graph_.size());
    for (const Wanted& value : wanted) needed[value.id] = true;
    for (Id id = graph_.size(); id-- > 0;) {
      if (!needed[id] || stored_.contains(id)) continue;
      const pipeline::Node& node = graph_[id];
      for (const Id operand : node.operands) needed[operand] = true;
      // Fused passes neither store frames nor transform lines that are all padding or cropped, which saves them more.
      if ((node.op == Op::shift || node.op == Op::shear) && 4 * pipeline::elements(node.shape) > largest_)
        suitable_ = false;
    }
    // Nor do codelets make up for maps on both sides of every transform, where all could be one fused pass.
    if (++map_segments_ > rounds_.size() && most_points_ <= points_of_one_pass) suitable_ = false;
    if (!suitable_) return;
    Segment segment;
    Graph part;
    part.limit = 2 * pipeline::max_nodes;
    std::vector<Shape> strides;
    std::vector<Id> renamed(graph_.size());
    for (Id id = 0; id < graph_.size(); ++id) {
      if (!needed[id] && graph_[id].op != Op::scalar) continue;  // Every scalar stays, to keep its number.
      pipeline::Node node = graph_[id];
      for (Id& operand : node.operands) operand = renamed[operand];
      if (const auto found = stored_.find(id); found != stored_.end()) {
        node = {Op::input, node.type, node.shape, {}, {std::ssize(part.inputs)}};
        segment.inputs.push_back(found->second.place);
        strides.push_back(found->second.strides);
      }
      renamed[id] = part.add(node);
    }
    for (const auto& [id, type, where] : wanted) {
      part.outputs.push_back(type == graph_[id].type ? renamed[id]
                                                     : part.add({Op::retype, type, graph_[id].shape, {renamed[id]}}));
      segment.outputs.push_back(where.place);
      strides.push_back(where.strides);
    }
    segment.maps = fusion::make_schedule(part, strides, target_);
    result_.segments.push_back(std::move(segment));
  }

  void add_transform(Id id, const Stored& from) {
    const pipeline::Node& node = graph_[id];
    const pipeline::Transform how = pipeline::Transform::of(node);
    Segment segment{.inputs = {from.place}, .inverse = how.kind == Kind::c2c && how.inverse};

    // A constant factor that follows is the transform's scale.
    Id result = id;
    if (users_[id].size() == 1 && std::ranges::count(graph_.outputs, id) == 0) {
      const pipeline::Node& user = graph_[users_[id][0]];
      const std::optional<double> factor =
          user.op == Op::multiply && user.type == node.type
              ? pipeline::constant_in(graph_, user.operands[user.operands[0] == id ? 1 : 0])
              : std::nullopt;
      if (factor) result = users_[id][0];
      segment.scale = factor.value_or(1);
    }

    const Shape& given = graph_[source_of(id)].shape;
    const Shape& padded = graph_[node.operands[0]].shape;
    const auto k = std::ranges::find(graph_.outputs, result) - graph_.outputs.begin();
    const bool is_output = k < std::ssize(graph_.outputs);
    const bool in_place = !is_output && from.disposable && !is_halved(how.kind) && given == node.shape;
    const Stored to = is_output  ? output(static_cast<int>(k))
                      : in_place ? Stored{from.place, from.strides}
                                 : new_array(node.shape, node.type);
    const auto axis_of = [&](std::size_t a) {
      return Axis{.length = (how.kind == Kind::c2r ? node.shape : padded)[a],
                  .input_stride = from.strides[a],
                  .output_stride = to.strides[a]};
    };
    Problem problem{.kind = how.kind, .precision = node.type.scalar, .overwrite_input = from.disposable};
    for (std::size_t i = 0; i < how.axes.size(); ++i) {
      Axis& axis = problem.axes.emplace_back(axis_of(how.axes[i]));
      axis.input_length = given[how.axes[i]];
      if (how.kind == Kind::r2r) axis.symmetry = how.symmetries[i];
    }
    for (int a = 0; a < std::ssize(padded); ++a) {
      if (std::ranges::count(how.axes, a) == 0) problem.batch.push_back(axis_of(a));
    }
    segment.outputs = {to.place};
    segment.transform = std::make_shared<Transform>(problem, Request{.in_place = in_place});
    result_.segments.push_back(std::move(segment));
    stored_[result] = to;
  }

  /// Each array takes the lowest offset that is free from its first segment to its last.
  void place_arrays() {
    std::vector<const Segment*> last(array_bytes_.size());
    const auto for_each_array = [](Segment& segment, const auto& visit) {
      for (std::vector<Place>* places : {&segment.inputs, &segment.outputs}) {
        for (Place& place : *places) {
          if (place.array == Array::workspace) visit(place);
        }
      }
    };
    for (Segment& segment : result_.segments)
      for_each_array(segment, [&](Place& place) { last[place.number] = &segment; });
    std::vector<std::int64_t> offsets(array_bytes_.size(), -1);
    std::map<std::int64_t, int> held;
    std::int64_t inner = 0;
    for (Segment& segment : result_.segments) {
      for_each_array(segment, [&](Place& place) {
        std::int64_t& offset = offsets[place.number];
        if (offset < 0) {
          offset = 0;
          for (auto other = held.begin(); other != held.end() && other->first < offset + array_bytes_[place.number];
               ++other)
            offset = other->first + array_bytes_[other->second];
          held[offset] = place.number;
          result_.array_bytes = std::max(result_.array_bytes, offset + array_bytes_[place.number]);
        }
        place.offset = offset;
      });
      std::erase_if(held, [&](const auto& entry) { return last[entry.second] == &segment; });
      inner = std::max(inner, segment.transform ? segment.transform->workspace_bytes() : segment.maps.workspace_bytes);
    }
    result_.workspace_bytes = result_.array_bytes + inner;
  }

  const Graph& graph_;
  const std::vector<Shape>& strides_;
  const kernels::Target& target_;
  std::vector<std::vector<Id>> users_;
  std::vector<std::vector<Id>> rounds_;  ///< Of transforms that need only those of earlier rounds.
  std::int64_t largest_ = 0;             ///< Of the transforms, in elements.
  std::int64_t most_points_ = 0;         ///< The same without their batches.
  std::size_t map_segments_ = 0;
  bool suitable_ = true;
  std::map<Id, Stored> stored_;
  std::vector<std::int64_t> array_bytes_;
  SegmentedPipeline result_;
};

}  // namespace

std::string SegmentedPipeline::describe() const {
  std::string text;
  int passes = 0;
  for (const Segment& segment : segments) {
    std::istringstream lines(segment.transform ? segment.transform->describe() : plan::describe(segment.maps));
    for (std::string line; std::getline(lines, line) && lines.peek() != EOF;) {
      if (line.starts_with("pass ")) line = "pass " + std::to_string(++passes) + line.substr(line.find(':'));
      text += line + "\n";
    }
  }
  return text + std::to_string(passes) + (passes == 1 ? " pass, " : " passes, ") + std::to_string(workspace_bytes) +
         " bytes of workspace\n";
}

std::optional<SegmentedPipeline> segmented(const Graph& graph, const std::vector<Shape>& strides,
                                           const kernels::Target& target) {
  return Cutter(graph, strides, target).run();
}

}  // namespace whitecap::plan::cpu
