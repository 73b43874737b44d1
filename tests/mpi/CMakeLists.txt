# The tests of whitecap_mpi, labelled mpi. They use Open MPI, with every rank on this machine.
if(NOT WHITECAP_MPI)
  return()
endif()
find_package(MPI REQUIRED COMPONENTS C)
set_property(DIRECTORY PROPERTY LABELS mpi)

set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_btl_vader_single_copy_mechanism=none)

# This entry is the run with one rank.
whitecap_add_test(
  mpi_test SOURCES transforms_test.cpp failures_test.cpp
  LIBRARIES whitecap_mpi_objects whitecap_reference ENVIRONMENT ${environment})

set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
foreach(ranks 2 3 4 6)
  add_test(NAME mpi_test.${ranks}_ranks COMMAND ${mpirun} ${ranks} $<TARGET_FILE:mpi_test>)
  list(APPEND tests mpi_test.${ranks}_ranks)
endforeach()
add_test(NAME mpi_installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR} ${mpirun} 4)
set_tests_properties(
  ${tests} mpi_installed PROPERTIES ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT};${environment}" TIMEOUT 300 PROCESSORS 2)
