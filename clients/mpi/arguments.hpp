// Checks what callers pass, first on each rank and then across the ranks.
#pragma once

#include <span>

#include "clients/mpi/communicator.hpp"
#include "clients/mpi/schedule.hpp"
#include "whitecap/mpi.h"

namespace whitecap::mpi {

/// The object behind a caller's pointer, which must not be null.
template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string(name) + " is null");
  return *pointer;
}

/// An enumeration's value, which a C caller may have set to anything.
template <typename Enum>
Enum checked(Enum value, Enum last, const char* name) {
  if (value < 0 || value > last) refuse(std::string(name) + " " + std::to_string(value) + " is not supported");
  return value;
}

Index checked_shape(int rank, const std::int64_t* shape);
Box checked_box(const whitecap_mpi_box& box, int rank, const Index& shape, const std::string& side);
Order checked_order(const int* order, int rank, const std::string& side);

/// Values in words that differ whenever they do.
std::string in_words(double value);
std::string in_words(std::span<const std::int64_t> values);

/// Collective. Checks that the ranks mean the same transform and that their boxes tile its arrays.
GlobalProblem gather_problem(const Communicator& communicator, const whitecap_mpi_problem* problem, bool has_input);

}  // namespace whitecap::mpi
