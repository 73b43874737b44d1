// The C entry points of whitecap_mpi.
#include <algorithm>
#include <cstring>
#include <string_view>

#include "clients/mpi/arguments.hpp"
#include "clients/mpi/plan.hpp"

struct whitecap_mpi_plan {
  explicit whitecap_mpi_plan(MPI_Comm callers) : communicator(callers) {}

  whitecap::mpi::Communicator communicator;
  std::optional<whitecap::mpi::DistributedPlan> local;
};

namespace whitecap::mpi {
namespace {

thread_local std::string last_error;

template <typename Body>
whitecap_status guard(const Body& body) noexcept {
  try {
    body();
    return WHITECAP_SUCCESS;
  } catch (...) {
    const Error error = current_error();
    last_error = error.what();
    return error.status();
  }
}

void finish_plan(std::unique_ptr<whitecap_mpi_plan> plan, whitecap_context* context,
                 const whitecap_mpi_problem* problem, const whitecap_field* field, whitecap_mpi_plan** result) {
  const Communicator& communicator = plan->communicator;
  const GlobalProblem global = gather_problem(communicator, problem, field == nullptr);
  communicator.together([&] {
    required(result, "the pointer for the plan");
    plan->local.emplace(context, global, field, problem->transport, communicator.rank());
  });
  *result = plan.release();
}

/// What a field has besides its grid, with a hash standing for the table.
std::string spectrum_in_words(const whitecap_field& field) {
  std::string text = "box";
  for (int axis = 0; axis < std::min(field.rank, 3); ++axis) text.append(" ").append(in_words(field.box[axis]));
  for (const double* column : {field.wavenumbers, field.power}) {
    const std::string_view bytes(reinterpret_cast<const char*>(column), column ? field.rows * sizeof(double) : 0);
    text.append(", column hash ").append(std::to_string(std::hash<std::string_view>()(bytes)));
  }
  return text;
}

std::string distribution_in_words(const whitecap_distribution& distribution) {
  return "kind " + std::to_string(distribution.kind) + ", type " + std::to_string(distribution.type) + ", parameters " +
         in_words(distribution.a) + ", " + in_words(distribution.b) + ", " + in_words(distribution.c) + ", " +
         in_words(std::array{distribution.low, distribution.high}) + ", interval " +
         std::to_string(distribution.interval);
}

void execute(whitecap_mpi_plan* handle, bool field, const Execution& execution) {
  const whitecap_mpi_plan& plan = required(handle, "the plan");
  require_usable(plan.communicator.get());
  plan.communicator.together([&] {
    if (field == plan.local->is_field()) return;
    refuse(field ? "the plan is not a field's: use whitecap_mpi_execute"
                 : "the plan is a field's: use whitecap_mpi_execute_field");
  });
  plan.communicator.require_same("the execution", field ? "seed " + std::to_string(execution.seed)
                                                        : "direction " + std::to_string(execution.direction) +
                                                              ", scale " + in_words(execution.scale));
  plan.local->execute(plan.communicator, execution);
}

}  // namespace
}  // namespace whitecap::mpi

using namespace whitecap;
using namespace whitecap::mpi;

const char* whitecap_mpi_last_error() { return last_error.c_str(); }

whitecap_status whitecap_mpi_propose(MPI_Comm communicator, int rank, const int64_t* shape, whitecap_mpi_split split,
                                     whitecap_mpi_box* box) {
  return guard([&] {
    require_usable(communicator);
    const Index lengths = checked_shape(rank, shape);
    const bool transposed = checked(split, WHITECAP_MPI_TRANSPOSED_PENCILS, "split") >= WHITECAP_MPI_TRANSPOSED_SLABS;
    const bool pencils = rank == 3 && (split == WHITECAP_MPI_PENCILS || split == WHITECAP_MPI_TRANSPOSED_PENCILS);
    int caller = 0;
    int ranks = 0;
    MPI_Comm_rank(communicator, &caller);
    MPI_Comm_size(communicator, &ranks);
    const int rows = pencils ? squarest_rows(ranks) : ranks;
    const int row_axis = transposed ? 1 : 0;
    const Box proposed = box_in({row_axis, rows, row_axis + 1, ranks / rows}, lengths, caller);
    std::ranges::copy(proposed.start, required(box, "the pointer for the box").start);
    std::ranges::copy(proposed.length, box->length);
  });
}

whitecap_status whitecap_mpi_plan_create(whitecap_context* context, MPI_Comm communicator,
                                         const whitecap_mpi_problem* problem, whitecap_mpi_plan** plan) {
  return guard(
      [&] { finish_plan(std::make_unique<whitecap_mpi_plan>(communicator), context, problem, nullptr, plan); });
}

whitecap_status whitecap_mpi_plan_field(whitecap_context* context, MPI_Comm communicator, const whitecap_field* field,
                                        const whitecap_mpi_layout* output, whitecap_mpi_transport transport,
                                        whitecap_mpi_plan** plan) {
  return guard([&] {
    auto made = std::make_unique<whitecap_mpi_plan>(communicator);
    whitecap_mpi_problem problem{.kind = WHITECAP_C2R, .transport = transport};
    made->communicator.together([&] {
      problem.precision = required(field, "the field").precision;
      problem.rank = field->rank;
      std::ranges::copy(field->shape, problem.shape);
      problem.output = required(output, "the output's layout");
    });
    made->communicator.require_same("the field", spectrum_in_words(*field));
    finish_plan(std::move(made), context, &problem, field, plan);
  });
}

whitecap_status whitecap_mpi_plan_destroy(whitecap_mpi_plan* plan) {
  delete plan;
  return WHITECAP_SUCCESS;
}

whitecap_status whitecap_mpi_plan_describe(const whitecap_mpi_plan* plan, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = strdup(required(plan, "the plan").local->describe().c_str());
    if (result == nullptr) throw std::bad_alloc();
  });
}

whitecap_status whitecap_mpi_plan_memory(const whitecap_mpi_plan* plan, size_t* device_bytes, size_t* host_bytes) {
  return guard([&] {
    const DistributedPlan& local = *required(plan, "the plan").local;
    required(host_bytes, "the pointer for the host's bytes");
    required(device_bytes, "the pointer for the device's bytes") = local.device_bytes();
    *host_bytes = local.host_bytes();
  });
}

whitecap_status whitecap_mpi_execute(whitecap_mpi_plan* plan, const void* input, void* output,
                                     whitecap_direction direction, double scale, whitecap_stream stream) {
  return guard([&] {
    execute(plan, false, {.input = input, .output = output, .direction = direction, .scale = scale, .stream = stream});
  });
}

whitecap_status whitecap_mpi_execute_field(whitecap_mpi_plan* plan, uint64_t seed, void* output,
                                           whitecap_stream stream) {
  return guard([&] { execute(plan, true, {.output = output, .stream = stream, .seed = seed}); });
}

whitecap_status whitecap_mpi_random_fill(whitecap_generator* generator, MPI_Comm communicator,
                                         const whitecap_distribution* distribution, int rank, const int64_t* shape,
                                         const whitecap_mpi_layout* layout, void* output, whitecap_stream stream) {
  return guard([&] {
    const Communicator ranks(communicator);
    Box box;
    Index stride{};
    std::string state;
    ranks.together([&] {
      required(distribution, "the distribution");
      box = checked_box(required(layout, "the layout").box, rank, checked_shape(rank, shape), "output");
      stride = strides(box, checked_order(layout->order, rank, "output"));
      state = text_of([&](char** text) { return whitecap_generator_save(generator, text, stream); });
    });
    ranks.require_same("the generator's state", state);
    ranks.require_same("the fill", distribution_in_words(*distribution) + ", shape " +
                                       in_words({shape, static_cast<std::size_t>(rank)}));
    try {
      const whitecap_block block{rank, box.length.data(), stride.data(), shape, box.start.data()};
      ranks.together([&] { check(whitecap_random_fill_block(generator, distribution, output, &block, stream)); });
    } catch (const Error&) {
      whitecap_generator_restore(generator, state.c_str(), stream);
      throw;
    }
  });
}
