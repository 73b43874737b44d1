# Joins headers, given in the order of their includes, into the text that the run-time compilers read.
function(whitecap_join_headers variable)
  foreach(header IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX REPLACE "\n#(include|pragma once)[^\n]*" "" text "${text}")
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

set(basics portable formats coefficients functions philox)
set(others normal direct poisson rejection recurrence xorwow mrg32k3a random)
foreach(headers basics others)
  list(TRANSFORM ${headers} REPLACE ".+" "${PROJECT_SOURCE_DIR}/include/whitecap/device/\\0.hpp")
endforeach()
whitecap_join_headers(DEVICE_TEXT ${basics} ${others})
whitecap_join_headers(FIELD_TEXT ${basics} field_mode.hpp)
whitecap_join_headers(
  KERNEL_TEXT origin.hpp pieces.hpp dense.hpp vendor.hpp poisson_table.hpp shortcuts.hpp backlog.hpp group_writer.hpp
  gpu_kernels.hpp)
configure_file(embedded.cpp.in embedded.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whitecap_rng STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(whitecap_rng PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# The values are a format, whatever flags the rest of a build has.
target_compile_options(whitecap_rng PRIVATE -fno-fast-math)
