# The CPU's codelets. When cross-compiling, CMAKE_CROSSCOMPILING_EMULATOR runs the generator.
add_executable(whitecap_butterflies generator/main.cpp)
target_link_libraries(whitecap_butterflies PRIVATE whitecap_kernels)
set(butterflies ${CMAKE_CURRENT_BINARY_DIR}/butterflies.cpp)
add_custom_command(OUTPUT ${butterflies} COMMAND whitecap_butterflies ${butterflies} DEPENDS whitecap_butterflies)
add_custom_target(whitecap_butterflies_source DEPENDS ${butterflies})
# They only touch the tiles, which the other codelets fill and empty, and they would take long to instrument.
set_source_files_properties(${butterflies} PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-g0")

add_library(whitecap_codelets STATIC dispatch.cpp)
target_link_libraries(whitecap_codelets PUBLIC whitecap_kernels)

function(whitecap_add_vector_width bytes)
  set(name whitecap_vectors_${bytes})
  add_library(${name} OBJECT vectors/arithmetic.cpp vectors/moves.cpp vectors/strip_arithmetic.cpp
                             vectors/strip_moves.cpp ${butterflies})
  add_dependencies(${name} whitecap_butterflies_source)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE WHITECAP_VECTOR_BYTES=${bytes})
  # They rely on inlining, whatever the build type.
  target_compile_options(${name} PRIVATE -O2 -ftree-vectorize -ffp-contract=fast -fno-math-errno ${ARGN})
  target_sources(whitecap_codelets PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

whitecap_add_vector_width(16)
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" WHITECAP_X86_64)
if(WHITECAP_X86_64)
  whitecap_add_vector_width(32 -mavx2 -mfma -mf16c)
  whitecap_add_vector_width(64 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
endif()
