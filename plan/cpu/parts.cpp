#include "plan/cpu/parts.hpp"

#include <algorithm>
#include <bit>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/lines.hpp"
#include "plan/cpu/map.hpp"
#include "plan/cpu/single_axes.hpp"

namespace whitecap::plan::cpu {
namespace {

using pipeline::Shape;
using Owner = StoredArray::Owner;

/// The enclosing loops, from the outermost on, without the root.
using Loops = std::vector<const Nest*>;

class StepPart : public Part {
 protected:
  StepPart(const Layout& layout, int number)
      : layout_(layout), step_(layout.steps.list[number]), axes_(layout.blocking.axes[number]) {}

  /// The step's shape in the first block of each loop, or in the last if that loop's bit is set.
  [[nodiscard]] Shape block_shape(const Loops& loops, std::size_t last = 0) const {
    Shape shape = step_.shape;
    for (std::size_t d = 0; d < loops.size(); ++d)
      shape[axes_[d]] = (last >> d & 1) == 0 ? loops[d]->block : (loops[d]->length - 1) % loops[d]->block + 1;
    return shape;
  }

  [[nodiscard]] std::uintptr_t origin(int number, const Frame& frame) const {
    const StoredArray& array = layout_.steps.arrays[layout_.storage[number].array];
    if (array.owner == Owner::input) return reinterpret_cast<std::uintptr_t>(frame.operands->inputs[array.number]);
    if (array.owner == Owner::output) return reinterpret_cast<std::uintptr_t>(frame.operands->outputs[array.number]);
    const Storage& storage = layout_.storage[layout_.storage[number].array];
    auto address = reinterpret_cast<std::uintptr_t>(frame.arrays[storage.axes.size()] + storage.offset);
    for (std::size_t d = 0; d < storage.axes.size(); ++d)
      address -= frame.blocks[d + 1].begin * array.strides[storage.axes[d]] * array.type.bytes();
    return address;
  }

  /// The elements that the frame's blocks have.
  [[nodiscard]] std::array<Interval, max_axes> region_in(const Frame& frame) const {
    std::array<Interval, max_axes> region;
    for (std::size_t axis = 0; axis < step_.shape.size(); ++axis) region[axis] = {0, step_.shape[axis]};
    for (std::size_t d = 0; d < axes_.size(); ++d) region[axes_[d]] = frame.blocks[d + 1];
    return region;
  }

  /// Whether what is kept of an array is too large to stay in the cache.
  [[nodiscard]] bool is_distant(int number) const {
    const StoredArray& array = layout_.steps.arrays[layout_.storage[number].array];
    const std::int64_t bytes = array.owner == Owner::plan ? layout_.storage[layout_.storage[number].array].bytes
                                                          : pipeline::elements(array.shape) * array.type.bytes();
    return bytes > l2_bytes / 2 && layout_.storage[number].axes.size() < axes_.size();
  }

  const Layout& layout_;
  const Step& step_;
  const std::vector<int>& axes_;
};

class MapPart final : public StepPart {
 public:
  MapPart(const Layout& layout, int number, const Loops& loops) : StepPart(layout, number) {
    const std::vector<StoredArray>& arrays = layout.steps.arrays;
    for (const Formula& formula : step_.formulas) maps_.emplace_back(layout.set, formula, step_, arrays);
    if (step_.reduction) {
      const StoredArray& result = arrays[step_.result];
      const double start = step_.reduction == pipeline::Op::sum ? 0 : -INFINITY;
      const Term neutral{.wide = is_wide(result.type), .code = std::bit_cast<std::int64_t>(start), .uniform = true};
      clear_.emplace(layout.set,
                     Formula{Variables(all_of(result.shape)), {}, {neutral}, {0, result.type.is_complex() ? 0 : none}},
                     Step{result.shape, Shape(result.shape.size(), 1), step_.order, step_.result}, arrays);
    }
    for (std::size_t i = 0; i < maps_.size(); ++i)
      cost += maps_[i].cost() * elements_in(step_.formulas[i].variables.region());
    cost *= static_cast<double>(pipeline::elements(block_shape(loops))) /
            static_cast<double>(pipeline::elements(step_.shape));
    name = step_.reduction == pipeline::Op::sum ? "sum" : step_.reduction ? "maximum" : "map";
  }

  void prepare() override {
    for (const Map& map : maps_) scratch = std::max(scratch, map.scratch_bytes());
    if (clear_) scratch = std::max(scratch, clear_->scratch_bytes());
  }

  void run(const Frame& frame, const Run& run) const override {
    const auto origin_of = [&](int array) { return origin(array, frame); };
    const auto region = region_in(frame);
    if (clear_) {
      auto sums = region;
      for (std::size_t axis = 0; axis < step_.shape.size(); ++axis)
        sums[axis] = {sums[axis].begin / step_.together[axis],
                      kernels::ceil_quotient(sums[axis].end, step_.together[axis])};
      clear_->run(sums.data(), origin_of, *frame.operands, run);
    }
    for (const Map& map : maps_) map.run(region.data(), origin_of, *frame.operands, run);
  }

  void look_ahead(const Frame& frame, Prefetcher& prefetcher) const override {
    const auto origin_of = [&](int array) { return origin(array, frame); };
    const auto distant = [&](int array) { return is_distant(array); };
    const auto region = region_in(frame);
    for (const Map& map : maps_) map.look_ahead(region.data(), origin_of, distant, prefetcher);
  }

 private:
  std::vector<Map> maps_;
  std::optional<Map> clear_;
};

class TransformPart final : public StepPart {
 public:
  TransformPart(Layout& layout, int number, const Loops& loops) : StepPart(layout, number), lines_(*step_.lines) {
    const StoredArray& from = layout.steps.arrays[lines_.source.array];
    const StoredArray& to = layout.steps.arrays[step_.result];
    source_ = address_of(lines_.source.indices, from.strides) * from.type.bytes();
    for (int axis = 0; axis < std::ssize(to.shape); ++axis)
      result_ = result_ + Affine::variable(axis) * (to.strides[axis] * to.type.bytes());
    for (std::size_t d = 0; d < loops.size(); ++d)
      repeats_.push_back({loops[d]->block, source_.factor_of(axes_[d]), result_.factor_of(axes_[d])});
    for (std::size_t last = 0; last < std::size_t{1} << loops.size(); ++last) {
      nodes_.push_back(planned(layout, block_shape(loops, last)));
      workspace = std::max(workspace, nodes_.back()->workspace);
    }
    cost = nodes_[0]->cost;
    for (const std::string& pass : nodes_[0]->passes) name += (name.empty() ? "" : " | ") + pass;
  }

  void prepare() override {
    for (const Node* node : nodes_) scratch = std::max(scratch, node->scratch);
  }

  void run(const Frame& frame, const Run& given) const override {
    std::uintptr_t from = origin(lines_.source.array, frame) + source_.constant;
    std::uintptr_t to = origin(step_.result, frame);
    std::size_t last = 0;
    for (std::size_t d = 0; d < repeats_.size(); ++d) {
      const Interval block = frame.blocks[d + 1];
      from += block.begin * repeats_[d].from;
      to += block.begin * repeats_[d].to;
      if (block.length() < repeats_[d].count) last |= std::size_t{1} << d;
    }
    const Node& node = *nodes_[last];
    Run run = given;
    run.inverse = lines_.inverse;
    run.scale = lines_.scale * (lines_.scalar == none ? 1 : frame.operands->scalars[2 * lines_.scalar]);
    run.streams = node.reads + node.writes > run.threads * l2_bytes;
    node.run({reinterpret_cast<std::byte*>(from)}, {reinterpret_cast<std::byte*>(to)}, run);
  }

  void look_ahead(const Frame& frame, Prefetcher& prefetcher) const override {
    auto region = region_in(frame);
    const auto fetch = [&](int array, const Affine& address, std::int64_t length) {
      region[lines_.axis].end = length;
      if (is_distant(array))
        prefetcher.add(
            footprint(origin(array, frame), address, layout_.steps.arrays[array].type.bytes(), region.data()));
    };
    fetch(lines_.source.array, source_, lines_.given);
    fetch(step_.result, result_, step_.shape[lines_.axis]);
  }

 private:
  const Node* planned(Layout& layout, const Shape& shape) const {
    const auto format = [&](int array) {
      return dense_format(layout.steps.arrays[array].type.scalar, layout.steps.arrays[array].type.is_complex());
    };
    Task task{.kind = lines_.kind,
              .from = format(lines_.source.array),
              .to = format(step_.result),
              .in_place = layout.storage[lines_.source.array].array == layout.storage[step_.result].array,
              .extras = lines_.extras};
    task.overwrite = task.in_place;
    task.to.scaled = true;
    if (task.kind == Kind::c2c) task.from.exchange = task.to.exchange = Format::Exchange::if_inverse;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      const std::int64_t from_stride = source_.factor_of(axis);
      const std::int64_t to_stride = shape[axis] == 1 ? 0 : result_.factor_of(axis);
      if (axis == lines_.axis) {
        task.axes.push_back({lines_.length, {lines_.given, from_stride}, {shape[axis], to_stride}, lines_.symmetry});
      } else {
        task.repeats.push_back({shape[axis], from_stride, to_stride});
      }
    }
    task.repeats = simplified(std::move(task.repeats));

    NodePointer& node = layout.transforms[task];
    if (!node) node = measured(plan_lines(layout.machine_for(task), task), task);
    return node.get();
  }

  const Step::Lines& lines_;
  Affine source_;  ///< In bytes, like the next.
  Affine result_;
  std::vector<Repeat> repeats_;     ///< By loop, for a whole block.
  std::vector<const Node*> nodes_;  ///< Numbered as for `block_shape`.
};

class LoopPart final : public Part {
 public:
  LoopPart(Layout& layout, const Nest& nest, const Loops& loops)
      : nest_(nest), count_(kernels::ceil_quotient(nest.length, nest.block)), own_(nest.array_bytes) {
    for (const Nest& inner : nest.body) {
      Loops within = loops;
      if (!inner.body.empty()) {
        is_innermost_ = false;
        within.push_back(&inner);
        body_.push_back(std::make_unique<LoopPart>(layout, inner, within));
      } else if (layout.steps.list[inner.first].lines) {
        body_.push_back(std::make_unique<TransformPart>(layout, inner.first, loops));
      } else {
        body_.push_back(std::make_unique<MapPart>(layout, inner.first, loops));
      }
      block_cost_ += body_.back()->cost;
      workspace = std::max(workspace, own_.workspace + body_.back()->workspace);
      name += (name.empty() ? "" : loops.empty() ? "\n" : " | ") + body_.back()->name;
    }
    if (count_ > 1) name = std::to_string(count_) + " blocks(" + name + ")";
    cost = block_cost_ * static_cast<double>(count_);
  }

  void prepare() override {
    for (const auto& part : body_) {
      part->prepare();
      scratch = std::max(scratch, own_.scratch + part->scratch);
    }
  }

  void run(const Frame& outer, const Run& run) const override {
    const auto work = [&](std::int64_t begin, std::int64_t end, const Run& mine) {
      Frame frame = outer;
      const int depth = frame.depth++;
      frame.arrays[depth] = own_.in(mine);
      Run within = own_.past(mine);
      for (std::int64_t i = begin; i < end; ++i) {
        Prefetcher next(block_cost_);
        if (is_innermost_ && mine.threads == 1 && i + 1 < count_) {
          frame.blocks[depth] = block(i + 1);
          for (const auto& part : body_) part->look_ahead(frame, next);
        }
        within.prefetcher = next.is_useful() ? &next : nullptr;
        frame.blocks[depth] = block(i);
        for (const auto& part : body_) part->run(frame, within);
      }
    };
    workspace > 0 ? work(0, count_, run) : share_entries(run, count_, block_cost_, scratch, work);
  }

 private:
  [[nodiscard]] Interval block(std::int64_t i) const {
    return {i * nest_.block, std::min(nest_.length, (i + 1) * nest_.block)};
  }

  const Nest& nest_;
  std::int64_t count_;
  OwnMemory own_;
  std::vector<std::unique_ptr<Part>> body_;
  bool is_innermost_ = true;
  double block_cost_ = 0;
};

}  // namespace

Layout::Layout(const pipeline::Graph& graph, const std::vector<Shape>& strides, const kernels::cpu::VectorSet& set,
               std::int64_t cache_bytes)
    : set(set),
      steps(steps_of(with_single_axes(graph), strides)),
      blocking(blocked(steps, set, cache_bytes)),
      storage(place_arrays(steps, blocking)),
      machines{Machine(set, Scalar::f32), Machine(set, Scalar::f64)} {}

std::unique_ptr<Part> make_parts(Layout& layout) {
  return std::make_unique<LoopPart>(layout, layout.blocking.root, Loops{});
}

}  // namespace whitecap::plan::cpu
