# The runtime's tests. One program runs on this machine's device, and again on each release of the stand-in HIP runtime.
set(needs_gpu Graphs.*:RandomOnGpu.*:Reset.*:FirstCall*:FixedKernels.*)
whitecap_add_test(
  library_test
  SOURCES api_test.cpp disk_cache_test.cpp first_call_test.cpp fixed_kernels_test.cpp hip_test.cpp process_test.cpp
          random_test.cpp reset_test.cpp sharing_test.cpp support.cpp target_test.cpp transform_test.cpp
  LIBRARIES whitecap_library whitecap_reference
  ENVIRONMENT GTEST_FILTER=-FullDevice.*:Hip.*:Endurance.*:${needs_gpu} LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(library_test PRIVATE WHITECAP_SANITIZED)
endif()
add_custom_command(OUTPUT de_DE.UTF-8/LC_NUMERIC COMMAND localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 || true)
add_custom_target(german_locale DEPENDS de_DE.UTF-8/LC_NUMERIC)
add_dependencies(library_test german_locale)

# Stand-ins for NVTX and ROCTX. Once the test has loaded one, the library finds it by its soname.
function(add_stand_in_profiler name soname)
  add_library(${name} MODULE stand_in/profiler.cpp)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET default)
  target_link_options(${name} PRIVATE LINKER:-soname,${soname})
  add_dependencies(library_test ${name})
endfunction()
add_stand_in_profiler(stand_in_roctx libroctx64.so.4)
add_stand_in_profiler(stand_in_nvtx libnvtx3interop.so.1)

whitecap_add_entry(library_test.gpu COMMAND library_test --gtest_filter=${needs_gpu})
whitecap_add_entry(library_test.full_device COMMAND library_test --gtest_filter=FullDevice.*)
set_tests_properties(library_test.full_device PROPERTIES RUN_SERIAL ON)

# scripts/check-kernels runs the rest of this one.
file(GLOB nvidia_wheel ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/cu13)
whitecap_add_test(
  compilers_test
  SOURCES compilers_test.cpp
  LIBRARIES whitecap_library whitecap_accuracy
  ENVIRONMENT GTEST_FILTER=Sample.* CUDA_HOME=${nvidia_wheel})

find_path(HIP_HEADERS hip/hiprtc.h PATHS /opt/rocm/include)
if(NOT HIP_HEADERS)
  whitecap_missing(stand_in "HIP's headers (libamdhip64-dev)")
  return()
endif()
add_subdirectory(stand_in)

add_library(hip_header_checks OBJECT vendor_headers.cpp)
target_include_directories(hip_header_checks PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(hip_header_checks SYSTEM PRIVATE ${HIP_HEADERS} ${HIP_HEADERS}/amd_comgr)
target_compile_definitions(hip_header_checks PRIVATE __HIP_PLATFORM_AMD__)

# Adds a test that runs a command on the stand-in for ROCm 5, 6 or 7, or for chipstar.
function(add_stand_in_test name release)
  set(targets stand_in_rocm5 stand_in_rocm6 stand_in_rocm6 stand_in_chipstar)
  set(releases 5 6 7 chipstar)
  list(FIND releases ${release} index)
  list(GET targets ${index} target)
  set(kernel_compiler ${CMAKE_CXX_COMPILER})
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
    set(kernel_compiler g++) # Kernels use _Float16.
  endif()
  whitecap_add_entry(
    stand_in.${name} COMMAND ${ARGN}
    ENVIRONMENT WHITECAP_DEVICE=hip:0 WHITECAP_HIP_LIBRARY=$<TARGET_FILE:${target}> STAND_IN_RELEASE=${release}
                WHITECAP_HIPRTC_LIBRARY=$<TARGET_FILE:${target}> WHITECAP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/stand-in-cache
                CXX=${kernel_compiler} LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_stand_in_test(rocm7 7 library_test --gtest_filter=-Disk.*:HostMemory.*:Endurance.*:FirstCall*)
add_stand_in_test(first_call 7 library_test --gtest_filter=FirstCall*)
add_stand_in_test(endurance 7 library_test --gtest_filter=Endurance.*)
set(differences Hip.A*Card*:Hip.Two*:Api.Misaligned*:Targets.TheDevices*:Workspace.StreamsTake*:Workspace.ANewStream*)
foreach(release 5 6)
  add_stand_in_test(release_${release} ${release} library_test
                    --gtest_filter=${differences}:Hip.AGraph*:Graphs.Outlive*:Graphs.Plan*:Graphs.AStream*)
endforeach()
add_stand_in_test(release_chipstar chipstar library_test --gtest_filter=${differences}:*ChipStar*)
# These count the runtime's calls, so nothing may compile behind their backs.
set_property(TEST stand_in.rocm7 stand_in.release_5 stand_in.release_6 stand_in.release_chipstar
             APPEND PROPERTY ENVIRONMENT WHITECAP_COMPILE=wait)
add_stand_in_test(accuracy 6 device_accuracy_test --gtest_filter=KernelForms.OneOfEach*)
add_stand_in_test(fusion 6 fusion_test --gtest_filter=Hooks.*Spectrogram*:Hooks.*Mistake*:Field.*Format*:Field.*Pairs*)
add_dependencies(library_test stand_in_rocm5 stand_in_rocm6 stand_in_chipstar)
