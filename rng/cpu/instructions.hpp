// Compiles a function again for newer instruction sets, and picks the copy that this processor can run.
//
// Without fma instructions each fma is a call into the C library. Every copy gives the same bits.
#pragma once

#include "kernels/backends/interpreter.hpp"

namespace whitecap::rng {

using kernels::InstructionSet;

inline InstructionSet instructions() {
  static const InstructionSet allowed = kernels::allowed_instruction_set();
  return allowed;
}

template <auto Function>
struct Copies;

template <typename... Arguments, void (*Function)(Arguments...)>
struct Copies<Function> {
#ifdef __x86_64__
  [[gnu::target("avx2,fma"), gnu::flatten]] static void avx2(Arguments... arguments) { Function(arguments...); }

  [[gnu::target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl"), gnu::flatten]] static void avx512(
      Arguments... arguments) {
    Function(arguments...);
  }
#endif
};

/// For code that gains little from wider vectors.
template <auto Function>
auto with_fma() {
#ifdef __x86_64__
  if (instructions() >= InstructionSet::avx2) return &Copies<Function>::avx2;
#endif
  return Function;
}

template <auto Function>
auto with_widest_vectors() {
#ifdef __x86_64__
  if (instructions() >= InstructionSet::avx512) return &Copies<Function>::avx512;
#endif
  return with_fma<Function>();
}

template <typename Body>
void call_body(const Body& body) {
  body();
}

template <typename Body>
void with_hardware_fma(const Body& body) {
  with_fma<call_body<Body>>()(body);
}

}  // namespace whitecap::rng
