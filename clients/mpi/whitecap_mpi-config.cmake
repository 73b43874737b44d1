# find_package(whitecap_mpi) gives the target whitecap::mpi. The project must enable the language C.
include(CMakeFindDependencyMacro)
find_dependency(whitecap HINTS ${CMAKE_CURRENT_LIST_DIR}/../whitecap)
find_dependency(MPI COMPONENTS C)
include(${CMAKE_CURRENT_LIST_DIR}/whitecap_mpi-targets.cmake)
