# The library needs only a C++20 compiler and CMake. Each option adds a client, with that client's own dependencies.
cmake_minimum_required(VERSION 3.22)

# Whitecap is tested and timed with this, and not with CMake's default of -O3. It must be set before `project`.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags of the C++ compiler in a Release build")
endif()

project(
  whitecap
  VERSION 0.2.0
  DESCRIPTION "Fast Fourier transforms and random numbers on GPUs and the CPU"
  LANGUAGES C CXX)

# Callers fill the API's structs, so before 1.0 each minor version has an ABI of its own.
set(WHITECAP_ABI ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

find_package(CLI11 QUIET)
if(CLI11_FOUND)
  find_package(PNG QUIET)
endif()
option(WHITECAP_CLI "Build the whitecap command (needs CLI11 and libpng)" ${PNG_FOUND})
option(WHITECAP_BENCH "Build whitecap-bench (needs Google Benchmark and CLI11)" OFF)
option(WHITECAP_EXAMPLES "Build the examples" OFF)
option(WHITECAP_TESTS "Build the tests (needs GoogleTest, FFTW and Random123)" OFF)
option(WHITECAP_PYTHON "Build the Python extension (needs nanobind)" OFF)
option(WHITECAP_DROPIN "Build the drop-in cuFFT, cuRAND, hipFFT and hipRAND libraries" ${WHITECAP_CLI})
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

# A preloaded library must neither need the program's libstdc++, which may be too old, nor force the system's on it.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ WHITECAP_HAS_STATIC_LIBSTDCXX)
if(WHITECAP_HAS_STATIC_LIBSTDCXX AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(WHITECAP_OWN_RUNTIME -static-libstdc++ LINKER:--gc-sections)
endif()

add_subdirectory(kernels)
add_subdirectory(plan)
add_subdirectory(rng)
add_subdirectory(library)
add_library(whitecap::whitecap ALIAS whitecap)
include(cmake/precompile.cmake)

if(WHITECAP_CLI OR WHITECAP_BENCH)
  add_subdirectory(clients/common)
endif()
foreach(client cli bench examples python dropin mpi)
  string(TOUPPER WHITECAP_${client} switch)
  if(${switch})
    add_subdirectory(clients/${client})
  endif()
endforeach()

if(WHITECAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
