#include "library/pipeline/segments.hpp"

namespace whitecap::library {

Segments::Segments(Context& context, plan::cpu::SegmentedPipeline pipeline) : pipeline_(std::move(pipeline)) {
  for (const plan::cpu::Segment& segment : pipeline_.segments) {
    maps_.push_back(segment.transform ? nullptr : std::make_unique<Variant>(context, segment.maps, "pipeline"));
    bytes_ += segment.transform ? segment.transform->prepare() : maps_.back()->bytes();
  }
}

void Segments::run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks) const {
  auto* const arrays = static_cast<std::byte*>(operands.workspace);
  const auto pointers = [&](const std::vector<plan::Place>& places) {
    std::vector<void*> all;
    all.reserve(places.size());
    for (const plan::Place& place : places) {
      all.push_back(place.array == plan::Array::input    ? const_cast<void*>(operands.inputs[place.number])
                    : place.array == plan::Array::output ? operands.outputs[place.number]
                                                         : arrays + place.offset);
    }
    return all;
  };
  void* const workspace = arrays + pipeline_.array_bytes;
  for (std::size_t i = 0; i < maps_.size(); ++i) {
    const plan::cpu::Segment& segment = pipeline_.segments[i];
    const std::vector<void*> inputs = pointers(segment.inputs);
    const std::vector<void*> outputs = pointers(segment.outputs);
    if (segment.transform) {
      segment.transform->run({.input = inputs[0],
                              .output = outputs[0],
                              .workspace = workspace,
                              .inverse = segment.inverse,
                              .scale = segment.scale});
    } else {
      maps_[i]->run(
          submission,
          {.workspace = workspace, .inputs = inputs.data(), .outputs = outputs.data(), .scalars = operands.scalars},
          hooks);
    }
  }
}

}  // namespace whitecap::library
