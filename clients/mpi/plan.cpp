#include "clients/mpi/plan.hpp"

#include <algorithm>

namespace whitecap::mpi {
namespace {

Context context_beside(const whitecap_context* callers) {
  const std::string device = whitecap_context_device(callers);
  if (device.empty()) refuse(whitecap_last_error());
  return Context(device);
}

/// The batch that two pieces share. Along a transformed axis both are whole, if not equally long.
Box common_batch(Box a, Box b, Axes transformed) {
  for (int axis = 0; axis < 3; ++axis) {
    if (transformed[axis]) a.length[axis] = b.length[axis] = 1;
  }
  return intersection(a, b);
}

}  // namespace

DistributedPlan::DistributedPlan(whitecap_context* context, const GlobalProblem& problem, const whitecap_field* field,
                                 whitecap_mpi_transport transport, int rank)
    : problem_(problem),
      rank_(rank),
      schedule_(make_schedule(problem)),
      bytes_(schedule_.bytes(rank)),
      context_(context_beside(context)),
      scratch_(context_, bytes_[Store::scratch]),
      spill_(context_, bytes_[Store::spill]),
      transport_(context_, transport, schedule_, rank) {
  if (is_field()) modes_ = plan_modes(context, *field);
  for (std::size_t i = 0; i < schedule_.steps.size(); ++i) {
    if (schedule_.steps[i].any()) {
      steps_.push_back({.locals = plan_transforms(context, i)});
    } else {
      steps_.push_back({.exchange = Exchange(schedule_.arrays[i], schedule_.arrays[i + 1], rank)});
    }
  }
}

std::vector<DistributedPlan::Local> DistributedPlan::plan_modes(whitecap_context* context,
                                                                const whitecap_field& field) const {
  const Array& array = schedule_.arrays.front();
  std::vector<Local> locals;
  for (const auto& [box, store, offset] : array.pieces[rank_]) {
    const Index stride = strides(box, array.order);
    std::array<whitecap_axis, 3> block{};
    for (int axis = 0; axis < 3; ++axis) block[axis] = {box.length[axis], 0, stride[axis]};
    const Plan plan(
        handle_of(whitecap_plan_destroy, whitecap_plan_field_modes, context, &field, box.start.data(), block.data()));
    plan.prepare();
    locals.push_back({plan, std::nullopt, {store, offset * array.element_bytes}});
  }
  return locals;
}

std::vector<DistributedPlan::Local> DistributedPlan::plan_transforms(whitecap_context* context,
                                                                     std::size_t step) const {
  const Axes axes = schedule_.steps[step];
  const Array& from = schedule_.arrays[step];
  const Array& to = schedule_.arrays[step + 1];
  std::vector<Local> locals;
  for (const Piece& source : from.pieces[rank_]) {
    for (const Piece& target : to.pieces[rank_]) {
      const Box batch = common_batch(source.box, target.box, axes);
      if (batch.empty()) continue;
      Problem local{.kind = from.element_bytes == to.element_bytes ? WHITECAP_C2C : problem_.kind,
                    .precision = problem_.precision,
                    .flags = source.store == Store::input ? 0U : unsigned{WHITECAP_OVERWRITE_INPUT}};
      const Index read = strides(source.box, from.order);
      const Index written = strides(target.box, to.order);
      for (int axis = 0; axis < problem_.rank; ++axis) {
        const std::int64_t length = axes[axis] ? problem_.shape[axis] : batch.length[axis];
        (axes[axis] ? local.axes : local.batch_axes).push_back({length, read[axis], written[axis]});
      }
      const whitecap_problem view = local.view();
      const Plan plan(handle_of(whitecap_plan_destroy, whitecap_plan_create, context, &view));
      const bool in_place = problem_.in_place && schedule_.steps.size() == 1;
      plan.prepare(in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE);
      locals.push_back(
          {plan, Location{source.store, offset_of(batch, source, from)}, {target.store, offset_of(batch, target, to)}});
    }
  }
  return locals;
}

Addresses DistributedPlan::addresses_of(const Execution& execution) const {
  auto* const input = static_cast<std::byte*>(const_cast<void*>(execution.input));
  auto* const output = static_cast<std::byte*>(execution.output);
  const bool reads = bytes_[Store::input] > 0;
  const bool writes = bytes_[Store::output] > 0;
  if (reads && input == nullptr) refuse("the input is null");
  if (writes && output == nullptr) refuse("the output is null");
  const bool overlap = reads && writes && std::less()(input, output + bytes_[Store::output]) &&
                       std::less()(output, input + bytes_[Store::input]);
  if (overlap && !problem_.in_place) refuse("the output overlaps the input, and the problem was not in_place");
  if (overlap && input != output) refuse("the output overlaps the input: in place, the two pointers must be equal");
  return {{input, output, scratch_.data(), spill_.data()}};
}

void DistributedPlan::run(const std::vector<Local>& locals, const Addresses& addresses, Execution execution) {
  for (const auto& [plan, input, output] : locals) {
    execution.input = input ? addresses[input->store] + input->offset : nullptr;
    execution.output = addresses[output.store] + output.offset;
    plan.execute(execution);
  }
}

// All that can fail is done together, so that no rank waits for a message from one that has given up.
void DistributedPlan::execute(const Communicator& communicator, const Execution& execution) const {
  Addresses device;
  communicator.together([&] { device = addresses_of(execution); });
  if (is_field()) communicator.together([&] { run(modes_, device, execution); });

  const std::size_t last_transform = steps_.size() - (steps_.back().exchange ? 2 : 1);
  Execution local = execution;
  if (problem_.kind != WHITECAP_C2C)
    local.direction = problem_.kind == WHITECAP_R2C ? WHITECAP_FORWARD : WHITECAP_INVERSE;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (const std::optional<Exchange>& exchange = steps_[i].exchange) {
      const Array& received = schedule_.arrays[i + 1];
      Addresses outgoing;
      communicator.together([&] { outgoing = transport_.outgoing(schedule_.arrays[i], device, execution.stream); });
      exchange->run(communicator, outgoing, transport_.incoming(received, device));
      communicator.together([&] { transport_.deliver(received, device, execution.stream); });
    } else {
      local.scale = i == last_transform ? execution.scale : 1;
      communicator.together([&] { run(steps_[i].locals, device, local); });
    }
  }
  communicator.together([&] { context_.synchronize(execution.stream); });
}

std::string DistributedPlan::describe() const {
  std::string text;
  int exchanges = 0;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (const std::optional<Exchange>& exchange = steps_[i].exchange) {
      ++exchanges;
      text += "exchange " + std::to_string(exchange->bytes_sent()) + " bytes from " +
              (transport_.staged() ? "host" : "device") + " memory";
    } else {
      text += "transform along";
      for (int axis = 0; axis < 3; ++axis) {
        if (schedule_.steps[i][axis]) text.append(" ").append(std::to_string(axis));
      }
    }
    const char* separator = ": ";
    for (const auto& [box, store, offset] : schedule_.arrays[i + 1].pieces[rank_]) {
      text += std::exchange(separator, " and ") + to_string(box, problem_.rank) + " to " +
              std::array{"input", "output", "scratch", "spill"}[static_cast<int>(store)];
    }
    text += "\n";
  }
  return text + std::to_string(exchanges) + (exchanges == 1 ? " exchange, " : " exchanges, ") +
         std::to_string(device_bytes()) + " bytes of device memory\n";
}

}  // namespace whitecap::mpi
