# The example builds with Whitecap, or as a project of its own against an installed copy:
#   cmake -S clients/mpi/examples -B /tmp/poisson -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(whitecap_mpi_examples LANGUAGES C)

if(NOT TARGET whitecap::mpi)
  find_package(whitecap_mpi REQUIRED)
endif()

add_executable(example_poisson poisson.c)
target_link_libraries(example_poisson PRIVATE whitecap::mpi m)
