// What the entry points of cuFFT and hipFFT share.
#pragma once

#include <string_view>
#include <type_traits>

#include "clients/dropin/fft/plan.hpp"

/// An entry point that takes a plan first, for a feature that only the vendor's library has.
#define VENDORS_PLAN_CALL(name, feature) \
  ENTRY(name)(Handle handle, ANY_PARAMETERS) { return Plans::pass(CALL, handle, feature, ANY_ARGUMENTS); }

namespace whitecap::dropin::fft {

/// cufftHandle is an int, and hipfftHandle an opaque pointer.
using Handle = std::conditional_t<std::string_view(WHITECAP_SONAME).starts_with("libcu"), int, std::intptr_t>;
using Plans = Handles<Plan, Handle>;

constexpr const char* callbacks = "callbacks";
constexpr const char* several_gpus = "plans over several GPUs";

/// The whole of a call that a twin with a work area of its own must not hear of.
template <typename Setting>
int set_up_work_area(const Call& call, Handle handle, const Serve& serve, Setting setting) {
  const auto on_twin = [&](const Twin& twin) { return twin.owns_work_area ? 0 : twin.call(call.name, setting); };
  return Plans::use_or(call, handle, serve, on_twin, setting);
}

}  // namespace whitecap::dropin::fft
