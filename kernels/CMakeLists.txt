file(GLOB sources CONFIGURE_DEPENDS support/*.cpp ir/*.cpp fft/*.cpp backends/*.cpp)
add_library(whitecap_kernels STATIC ${sources})
target_include_directories(whitecap_kernels PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(whitecap_kernels PUBLIC Threads::Threads)

# The interpreter's loops are written for the vectoriser, whatever the build type.
set_source_files_properties(backends/interpreter_steps.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)

# Only tests link the checker.
file(GLOB sources CONFIGURE_DEPENDS checker/*.cpp)
add_library(whitecap_checker STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(whitecap_checker PUBLIC whitecap_kernels)

add_subdirectory(cpu)
