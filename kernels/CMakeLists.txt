file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whitecap_kernels STATIC ${sources})
target_include_directories(whitecap_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whitecap_kernels PUBLIC Threads::Threads)

# The interpreter's loops are written for the vectoriser, whatever the build type.
set_source_files_properties(interpreter_steps.cpp PROPERTIES COMPILE_OPTIONS -O3)
