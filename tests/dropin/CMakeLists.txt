# The drop-in libraries: through the vendors' own headers, and call by call beside the vendors' own libraries.
if(NOT WHITECAP_DROPIN)
  return()
endif()

file(GLOB wheel ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/cu13)
find_path(CUFFT_HEADERS cufftXt.h HINTS ${wheel} /usr/local/cuda PATH_SUFFIXES include REQUIRED)
find_file(CUFFT_LIBRARY libcufft.so.12 HINTS ${CUFFT_HEADERS}/.. PATH_SUFFIXES lib lib64 REQUIRED)
find_file(CURAND_LIBRARY libcurand.so.10 HINTS ${CUFFT_HEADERS}/.. PATH_SUFFIXES lib lib64 REQUIRED)
file(GLOB cuda_12_wheel ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/cufft)
find_file(CUFFT11_LIBRARY libcufft.so.11 HINTS ${cuda_12_wheel}/lib REQUIRED)
find_file(HIPRAND_LIBRARY libhiprand.so.1 PATHS /opt/rocm/lib /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} REQUIRED)
find_program(WHITECAP_PYTEST pytest REQUIRED)

# The CPU's own plans have no work areas to test.
set(gpu_plans WHITECAP_TARGET=sm_90)

whitecap_add_test(
  dropin_test
  SOURCES transforms_test.cpp hiprand_test.cpp
  LIBRARIES dropin_cufft dropin_hiprand whitecap whitecap_reference whitecap_rng_oracles
  ENVIRONMENT ${gpu_plans} WHITECAP_DEVICE=cpu WHITECAP_CUFFT_LIBRARY=none WHITECAP_HIPRAND_LIBRARY=none)
target_include_directories(dropin_test SYSTEM PRIVATE ${CUFFT_HEADERS})

# Debian has no hipFFT. Where its headers are installed, the same tests go through them.
find_path(HIPFFT_HEADERS hipfft/hipfftXt.h PATHS /opt/rocm/include)
if(HIPFFT_HEADERS)
  whitecap_add_test(
    dropin_hipfft_test SOURCES transforms_test.cpp LIBRARIES dropin_hipfft whitecap_reference
    ENVIRONMENT ${gpu_plans} WHITECAP_DEVICE=cpu WHITECAP_HIPFFT_LIBRARY=none)
  target_include_directories(dropin_hipfft_test SYSTEM PRIVATE ${HIPFFT_HEADERS})
  target_compile_definitions(dropin_hipfft_test PRIVATE WITH_HIPFFT)
endif()

if(TARGET whitecap_cli)
  # A program that knows nothing of Whitecap.
  add_executable(vendor_program vendor_program.c)
  target_include_directories(vendor_program SYSTEM PRIVATE ${CUFFT_HEADERS})
  target_link_libraries(vendor_program PRIVATE ${CUFFT_LIBRARY} ${CURAND_LIBRARY})

  add_executable(cuda_12_program vendor_program.c)
  cmake_path(GET CUFFT11_LIBRARY PARENT_PATH cuda_12_folder)
  target_include_directories(cuda_12_program SYSTEM PRIVATE ${cuda_12_folder}/../include ${CUFFT_HEADERS})
  target_link_libraries(cuda_12_program PRIVATE ${CUFFT11_LIBRARY} ${CURAND_LIBRARY})

  add_library(cufft_stand_in MODULE stand_in.c)
  target_include_directories(cufft_stand_in SYSTEM PRIVATE ${CUFFT_HEADERS})
  set_target_properties(cufft_stand_in PROPERTIES C_VISIBILITY_PRESET default POSITION_INDEPENDENT_CODE ON)
  target_compile_options(cufft_stand_in PRIVATE -O0)

  add_test(NAME dropin COMMAND ${WHITECAP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
      ${WHITECAP_TEST_ENVIRONMENT} ${gpu_plans}
      WHITECAP_COMMAND=$<TARGET_FILE:whitecap_cli> DROPIN=$<TARGET_FILE_DIR:dropin_cufft>
      VENDOR_PROGRAM=$<TARGET_FILE:vendor_program> CUFFT=${CUFFT_LIBRARY} CURAND=${CURAND_LIBRARY}
      CUDA_12_PROGRAM=$<TARGET_FILE:cuda_12_program> CUFFT11=${CUFFT11_LIBRARY} STAND_IN=$<TARGET_FILE:cufft_stand_in>
      HIPRAND=${HIPRAND_LIBRARY} CMAKE_COMMAND=${CMAKE_COMMAND} WHITECAP_BUILD=${PROJECT_BINARY_DIR})
  # Python cannot load a library that was built with a sanitizer.
  string(REGEX MATCH -fsanitize sanitized "${CMAKE_CXX_FLAGS}")
  set_tests_properties(dropin PROPERTIES ENVIRONMENT "${environment}" DISABLED "$<BOOL:${sanitized}>")
endif()
