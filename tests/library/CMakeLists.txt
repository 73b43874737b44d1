# The runtime's tests. One program runs on this machine's device, and again on each release of the stand-in HIP runtime.
whitecap_add_test(
  library_test
  SOURCES api_test.cpp disk_cache_test.cpp hip_test.cpp process_test.cpp random_test.cpp sharing_test.cpp support.cpp
  LIBRARIES whitecap_library whitecap_reference
  ENVIRONMENT GTEST_FILTER=-FullDevice.*:Hip.*:Endurance.* LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(library_test PRIVATE WHITECAP_SANITIZED)
endif()
add_custom_command(OUTPUT de_DE.UTF-8/LC_NUMERIC COMMAND localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 || true)
add_custom_target(german_locale DEPENDS de_DE.UTF-8/LC_NUMERIC)
add_dependencies(library_test german_locale)

add_test(NAME library_test.full_device COMMAND library_test --gtest_filter=FullDevice.*)
set_tests_properties(library_test.full_device PROPERTIES ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT}" RUN_SERIAL ON)

# scripts/check-kernels runs the rest of this one.
whitecap_add_test(
  compilers_test
  SOURCES compilers_test.cpp
  LIBRARIES whitecap_library whitecap_accuracy
  ENVIRONMENT GTEST_FILTER=Sample.*)

find_path(HIP_HEADERS hip/hiprtc.h PATHS /opt/rocm/include)
if(NOT HIP_HEADERS)
  message(WARNING "HIP's headers (libamdhip64-dev) are missing, so the HIP driver goes untested")
  return()
endif()
add_subdirectory(stand_in)

add_library(hip_header_checks OBJECT vendor_headers.cpp)
target_include_directories(hip_header_checks PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(hip_header_checks SYSTEM PRIVATE ${HIP_HEADERS} ${HIP_HEADERS}/amd_comgr)
target_compile_definitions(hip_header_checks PRIVATE __HIP_PLATFORM_AMD__)

# Adds a test that runs a command on the stand-in for ROCm 5, 6 or 7, or for chipstar.
function(add_stand_in_test name release)
  set(library $<TARGET_FILE:stand_in_rocm$<IF:$<STREQUAL:${release},5>,5,6>>)
  add_test(NAME stand_in.${name} COMMAND ${ARGN})
  set(environment
      WHITECAP_DEVICE=hip:0 WHITECAP_HIP_LIBRARY=${library} WHITECAP_HIPRTC_LIBRARY=${library} STAND_IN_RELEASE=${release}
      WHITECAP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/stand-in-cache CXX=${CMAKE_CXX_COMPILER} LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(stand_in.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

add_stand_in_test(rocm7 7 library_test --gtest_filter=-Disk.*:HostMemory.*:Endurance.*)
add_stand_in_test(endurance 7 library_test --gtest_filter=Endurance.*)
set(differences Hip.A*Card*:Hip.Two*:Hip.AGraph*:Graphs.Outlive*:Api.Misaligned*)
foreach(release 5 6 chipstar)
  add_stand_in_test(release_${release} ${release} library_test --gtest_filter=${differences})
endforeach()
add_stand_in_test(accuracy 6 device_accuracy_test --gtest_filter=KernelForms.*)
add_stand_in_test(fusion 6 fusion_test --gtest_filter=Hooks.*Spectrogram*:Hooks.*Mistake*:Field.*Format*:Field.*Pairs*)
add_dependencies(library_test stand_in_rocm5 stand_in_rocm6 stand_in_nvtx stand_in_roctx)
