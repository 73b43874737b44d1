# Appends to `text` each header that is not yet in `joined`, after those that it includes.
function(whitecap_append_headers)
  foreach(name IN LISTS ARGN)
    if(name IN_LIST joined)
      continue()
    endif()
    list(APPEND joined ${name})
    string(REGEX REPLACE "^whitecap/" "include/whitecap/" path ${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
    file(READ ${PROJECT_SOURCE_DIR}/${path} own)
    string(REGEX MATCHALL "\n#include \"[^\"]*" included "${own}")
    string(REPLACE "\n#include \"" "" included "${included}")
    whitecap_append_headers(${included})
    string(REGEX REPLACE "\n#(include|pragma once)[^\n]*" "" own "${own}")
    string(APPEND text "${own}")
  endforeach()
  set(text "${text}" PARENT_SCOPE)
  set(joined ${joined} PARENT_SCOPE)
endfunction()

# The text that the run-time compilers read. Each continues the one before, until `joined` is emptied.
macro(whitecap_join_headers variable)
  set(text "")
  whitecap_append_headers(${ARGN})
  set(${variable} "${text}")
endmacro()

set(joined "")
whitecap_join_headers(DEVICE_TEXT whitecap/device/generator.hpp whitecap/device/direct.hpp)
whitecap_join_headers(KERNEL_TEXT rng/gpu_kernels.hpp)
whitecap_join_headers(FURTHER_TEXT rng/gpu_checked.hpp rng/sampling/choice_scripts.hpp rng/sampling/vector_scripts.hpp
                      rng/sampling/correlated_steps.hpp rng/sobol/steps.hpp)
set(joined "")
whitecap_join_headers(FIELD_TEXT rng/field_mode.hpp)
set(joined "")
whitecap_join_headers(DRAW_TEXT rng/draw.hpp)
configure_file(embedded.cpp.in embedded.cpp @ONLY)
configure_file(sobol/packed.cpp.in packed.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(whitecap_rng STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp ${CMAKE_CURRENT_BINARY_DIR}/packed.cpp)
target_include_directories(whitecap_rng PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(whitecap_rng PUBLIC whitecap_kernels)
# The values are a format, whatever flags the rest of a build has.
target_compile_options(whitecap_rng PRIVATE -fno-fast-math -ffp-contract=off)
# At -O2, GCC vectorises no loop with a remainder or a choice. None of the options changes a value.
set_source_files_properties(cpu/ratios.cpp cpu/values.cpp cpu/words.cpp field.cpp sampling/correlated.cpp
                            sampling/covariance.cpp
                            PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-trapping-math;-fno-math-errno"
                                       SKIP_PRECOMPILE_HEADERS ON)
