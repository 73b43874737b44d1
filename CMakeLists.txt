# The library needs only a C++20 compiler and CMake. Each option adds a client, with that client's own dependencies.
cmake_minimum_required(VERSION 3.22)
project(
  whitecap
  VERSION 0.1.0
  DESCRIPTION "Fast Fourier transforms and random numbers on GPUs and the CPU"
  LANGUAGES C CXX)

find_package(CLI11 QUIET)
option(WHITECAP_CLI "Build the whitecap command (needs CLI11)" ${CLI11_FOUND})
option(WHITECAP_BENCH "Build whitecap-bench (needs Google Benchmark and CLI11)" OFF)
option(WHITECAP_EXAMPLES "Build the examples" OFF)
option(WHITECAP_TESTS "Build the tests (needs GoogleTest, FFTW and Random123)" OFF)
option(WHITECAP_PYTHON "Build the Python extension (needs nanobind)" OFF)
option(WHITECAP_DROPIN "Build the drop-in cuFFT, cuRAND, hipFFT and hipRAND libraries" OFF)
option(WHITECAP_MPI "Build the distributed transforms (needs MPI)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

include(GNUInstallDirs)
find_package(Threads REQUIRED)

# Adds a folder of the project, if the condition after its name holds.
function(whitecap_add_folder folder)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt AND (${ARGN}))
    add_subdirectory(${folder})
  endif()
endfunction()

whitecap_add_folder(kernels ON)
whitecap_add_folder(plan ON)
whitecap_add_folder(rng ON)
whitecap_add_folder(library ON)

whitecap_add_folder(clients/cli WHITECAP_CLI AND TARGET whitecap)
whitecap_add_folder(clients/bench WHITECAP_BENCH AND TARGET whitecap)
whitecap_add_folder(clients/examples WHITECAP_EXAMPLES AND TARGET whitecap)
whitecap_add_folder(clients/python WHITECAP_PYTHON)
whitecap_add_folder(clients/dropin WHITECAP_DROPIN)
whitecap_add_folder(clients/mpi WHITECAP_MPI)

if(WHITECAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
