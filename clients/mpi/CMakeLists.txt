# libwhitecap_mpi.so. Its objects are a target of their own so that tests can reach what it does not export.
find_package(MPI REQUIRED COMPONENTS C)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whitecap_mpi_objects OBJECT ${sources})
target_include_directories(whitecap_mpi_objects PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(whitecap_mpi_objects PUBLIC whitecap MPI::MPI_C)

# MPI's C++ bindings have left the standard, and would need a library of their own.
set(without_bindings OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_definitions(whitecap_mpi_objects PUBLIC ${without_bindings})

add_library(whitecap_mpi SHARED)
add_library(whitecap::mpi ALIAS whitecap_mpi)
target_include_directories(whitecap_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(whitecap_mpi INTERFACE ${without_bindings})
target_link_libraries(whitecap_mpi PUBLIC whitecap MPI::MPI_C PRIVATE $<BUILD_INTERFACE:whitecap_mpi_objects>)
target_link_options(whitecap_mpi PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/library/exports.map)
set_target_properties(
  whitecap_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN VERSION ${PROJECT_VERSION} SOVERSION ${WHITECAP_ABI})

# A package of its own, so that find_package(whitecap) never looks for MPI.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/whitecap_mpi)
install(TARGETS whitecap_mpi EXPORT whitecap_mpi-targets)
install(DIRECTORY include/whitecap TYPE INCLUDE)
install(EXPORT whitecap_mpi-targets NAMESPACE whitecap:: DESTINATION ${package_folder})
install(FILES whitecap_mpi-config.cmake DESTINATION ${package_folder})

if(WHITECAP_EXAMPLES OR WHITECAP_TESTS)
  add_subdirectory(examples)
endif()
