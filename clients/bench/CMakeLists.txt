# whitecap-bench. It is not installed: on the CPU it loads FFTW, whose licence is the GPL.
find_package(benchmark REQUIRED)

# The suite and the plain kernels become string literals, so that the program needs no files.
foreach(file suite.tsv plain_kernels.cu pointwise.hpp values.hpp)
  file(READ ${file} text)
  cmake_path(GET file STEM stem)
  file(CONFIGURE OUTPUT ${stem}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(whitecap-bench ${sources})
set_target_properties(whitecap-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 takes long to optimise, to no use.
target_compile_definitions(whitecap-bench PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_include_directories(whitecap-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(whitecap-bench PRIVATE whitecap_client_common benchmark::benchmark Threads::Threads ${CMAKE_DL_LIBS})
