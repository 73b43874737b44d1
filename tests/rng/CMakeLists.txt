# Random numbers: known answers, the vendors' streams, fills, the pinned format, statistics and dieharder.
find_path(ROCRAND_HEADERS rocrand/rocrand_kernel.h PATHS /opt/rocm/include REQUIRED)
file(GLOB wheel_folders ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/*/lib)
find_file(CURAND_LIBRARY libcurand.so.10 PATHS ${wheel_folders} /usr/local/cuda/lib64)
find_program(DIEHARDER dieharder REQUIRED)

add_library(whitecap_rng_oracles STATIC laws.cpp rocrand_lanes.cpp)
target_include_directories(whitecap_rng_oracles PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(whitecap_rng_oracles SYSTEM PRIVATE ${ROCRAND_HEADERS})
target_compile_definitions(whitecap_rng_oracles PRIVATE __HIP_PLATFORM_AMD__)
# rocRAND leaves members unset, and its reference values need every product rounded.
set_source_files_properties(rocrand_lanes.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-w")

whitecap_add_test(
  rng_test
  SOURCES arrays_test.cpp at_once_test.cpp fills_test.cpp format_test.cpp header_test.cpp poisson_test.cpp
          sampling_test.cpp shortcuts_test.cpp sobol_test.cpp state_test.cpp statistics_test.cpp vendors_test.cpp
  LIBRARIES whitecap whitecap_rng_oracles ${CMAKE_DL_LIBS}
  SHARDS 2
  ENVIRONMENT WHITECAP_COMPILE=wait)
set_source_files_properties(shortcuts_test.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
set_source_files_properties(vendors_test.cpp PROPERTIES COMPILE_DEFINITIONS CURAND_LIBRARY="${CURAND_LIBRARY}")

# The copies of the CPU's loops that this processor would not choose.
set(philox_and_bits 0 1 2 3 6 9 15 18 21 24 27)
list(JOIN philox_and_bits ":NativeFormat.*/" philox_and_bits)
foreach(instructions avx2 portable)
  add_test(NAME rng_test.${instructions}
           COMMAND rng_test --gtest_filter=NativeFormat.*/${philox_and_bits}:LaterFormat.*:DrawsFormat.*)
  set_tests_properties(rng_test.${instructions} PROPERTIES
                       ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT};WHITECAP_DEVICE=cpu;WHITECAP_SIMD=${instructions}")
endforeach()

add_test(NAME rng_fourth_engine COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
                                        -xc++ ${CMAKE_CURRENT_SOURCE_DIR}/fourth_engine.txt)
set_tests_properties(rng_fourth_engine PROPERTIES PASS_REGULAR_EXPRESSION "give this one a `side_key`")

# The GPU's kernels and launches, run on the host.
if(TARGET stand_in_rocm6)
  add_dependencies(rng_test stand_in_rocm5 stand_in_rocm6)
  add_stand_in_test(
    rng 7 rng_test
    --gtest_filter=Fills.AnyCuts*:Fills.ABlockIn*:Fills.Each*Philox:Fills.Values*Cpus?Philox:Fills.Values*Cpus?Xorwow:State.Reseeding*:Vendors.Odd*:Vendors.AHistory*Xorwow:Philox.Fills*:Refusals.*:Arrays.*/binomial:Arrays.*/geometric:ArraysOfManyAxes.*:AtOnce.*Philox:Vectors.Long*:Laws.*:Permutations.*:Choices.*:SobolFills.*)
  add_stand_in_test(rng_release_5 5 rng_test --gtest_filter=AtOnce.AVerdict*Philox)
  set_property(TEST stand_in.rng stand_in.rng_release_5 APPEND PROPERTY ENVIRONMENT WHITECAP_COMPILE=wait)
endif()

# Where the CUDA toolkit is installed, the device header also goes through nvcc.
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NVCC AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_custom_command(
    OUTPUT user_kernel
    COMMAND ${NVCC} -std=c++17 -arch=sm_80 -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/user_kernel.cu
            -L$<TARGET_FILE_DIR:whitecap> -lwhitecap -Xlinker=-rpath,$<TARGET_FILE_DIR:whitecap> -o user_kernel
    DEPENDS user_kernel.cu whitecap
    VERBATIM)
  add_custom_target(rng_user_kernel ALL DEPENDS user_kernel)
  add_test(NAME rng_user_kernel COMMAND ${CMAKE_CURRENT_BINARY_DIR}/user_kernel)
  set_tests_properties(rng_user_kernel PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT}")
endif()

function(add_word_program name source)
  add_executable(${name} ${ARGN} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE whitecap)
endfunction()

add_word_program(rng_words print_words.cpp)
foreach(engine philox xorwow mrg32k3a biased)
  add_test(NAME dieharder.${engine}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dieharder.sh $<TARGET_FILE:rng_words> ${engine} 0 8 10 15 100 204)
endforeach()

# TestU01 is optional and never run by default: its batteries take minutes to hours.
find_path(TESTU01_HEADERS TestU01.h PATH_SUFFIXES testu01)
find_library(TESTU01_LIBRARY testu01)
if(TESTU01_HEADERS AND TESTU01_LIBRARY)
  add_word_program(rng_crush crush.cpp EXCLUDE_FROM_ALL)
  target_include_directories(rng_crush SYSTEM PRIVATE ${TESTU01_HEADERS})
  target_link_libraries(rng_crush PRIVATE ${TESTU01_LIBRARY})
endif()
