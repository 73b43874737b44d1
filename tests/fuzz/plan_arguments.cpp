// Any problem is planned or refused by name. A small one that is planned also runs, inside its arrays.
#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <vector>

#include "library/api/problems.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "whitecap/whitecap.hpp"

namespace {

/// Mostly small, sometimes near a power of two, sometimes anything.
std::int64_t number(FuzzedDataProvider& data) {
  const int form = data.ConsumeIntegralInRange(0, 9);
  if (form == 9) return data.ConsumeIntegral<std::int64_t>();
  const std::int64_t base = form == 8 ? std::int64_t{1} << data.ConsumeIntegralInRange(0, 62) : 0;
  return base + data.ConsumeIntegralInRange(-2, 80);
}

/// Most axes lie beyond those before them, at `stride`, so that most problems get past validation.
std::vector<whitecap_axis> axes(FuzzedDataProvider& data, std::uint64_t& stride) {
  std::vector<whitecap_axis> list((data.ConsumeIntegral<std::uint8_t>() + 1) % 4);
  for (whitecap_axis& axis : list) {
    axis = {number(data), static_cast<std::int64_t>(stride), static_cast<std::int64_t>(stride)};
    if (data.ConsumeIntegralInRange(0, 3) == 3) axis.input_stride = number(data);
    if (data.ConsumeIntegralInRange(0, 7) == 7) axis.output_stride = number(data);
    stride *= axis.length;
  }
  return list;
}

bool accepted(whitecap_status status) {
  require(status <= WHITECAP_LIMIT_EXCEEDED, whitecap_last_error());
  return status == WHITECAP_SUCCESS;
}

void run_if_small(const whitecap_plan* plan, const whitecap::plan::Problem& problem) {
  constexpr std::int64_t small = 1 << 16;
  const std::array spans{whitecap::plan::input_span(problem), whitecap::plan::output_span(problem)};
  if (spans[0].end - spans[0].begin > small || spans[1].end - spans[1].begin > small) return;
  std::array<std::vector<std::byte>, 4> planes;
  const auto origin = [&](int plane) {
    const whitecap::plan::Span span = spans[plane % 2];
    planes[plane].resize(span.end - span.begin);
    return planes[plane].data() - span.begin;
  };
  const whitecap_execution execution{origin(0), origin(1), origin(2), origin(3), WHITECAP_FORWARD, 1};
  require(whitecap_execute_with(plan, &execution) == WHITECAP_SUCCESS, whitecap_last_error());
}

}  // namespace

void fuzz(const std::string& bytes) {
  static const whitecap::Context context("cpu");
  FuzzedDataProvider data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  std::uint64_t stride = 1;
  whitecap::Problem problem{.kind = static_cast<whitecap_kind>(data.ConsumeIntegralInRange(0, 3)),
                            .precision = static_cast<whitecap_precision>(data.ConsumeIntegralInRange(0, 3)),
                            .axes = axes(data, stride),
                            .batch_axes = axes(data, stride),
                            .flags = data.ConsumeIntegralInRange(0U, 16U) & ~unsigned{WHITECAP_TUNE}};
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> embed;
  for (const whitecap_axis& axis : problem.axes) {
    problem.r2r_kinds.push_back(static_cast<whitecap_r2r_kind>(data.ConsumeIntegralInRange(0, 7)));
    lengths.push_back(axis.length);
    embed.push_back(axis.input_stride);
  }

  const whitecap_problem view = problem.view();
  const bool general = data.ConsumeBool();
  whitecap_plan* plan = nullptr;
  if (!accepted(general ? whitecap_plan_create(context.get(), &view, &plan)
                        : whitecap_plan_many(context.get(), view.rank, lengths.data(),
                                             data.ConsumeBool() ? embed.data() : nullptr, number(data), number(data),
                                             nullptr, 1, 0, view.kind, view.precision, number(data), &plan))) {
    return;
  }
  std::size_t workspace = 0;
  accepted(whitecap_plan_workspace(plan, data.ConsumeBool() ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE, &workspace));
  if (general) run_if_small(plan, whitecap::library::problem_of(&view));
  whitecap_plan_destroy(plan);
}
