# Spares the library's many short sources from each parsing the standard headers and instantiating the same templates.

# A launcher such as ccache saves more, and by default it caches nothing that uses a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

set(headers <algorithm> <array> <atomic> <bit> <charconv> <cmath> <complex> <cstring> <functional> <map> <memory>
            <mutex> <numeric> <optional> <set> <span> <stdexcept> <string> <variant> <vector>)
target_precompile_headers(whitecap_kernels PRIVATE ${headers})
target_precompile_headers(whitecap_plan REUSE_FROM whitecap_kernels)
target_precompile_headers(whitecap_rng PRIVATE ${headers}) # Its flags differ.
target_precompile_headers(whitecap_library PRIVATE ${headers} <condition_variable> <filesystem> <thread>)

# Each of these folders compiles as one file, so its private names must differ. A compilation database needs them apart.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  foreach(path kernels/fft kernels/ir plan/algorithms plan/cpu library/backends library/compile library/fft
               library/pipeline library/runtime library/tune)
    cmake_path(GET path PARENT_PATH top)
    cmake_path(GET path FILENAME folder)
    file(GLOB sources ${path}/*.cpp)
    set_target_properties(whitecap_${top} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    set_source_files_properties(${sources} TARGET_DIRECTORY whitecap_${top} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endif()

# GCC's precompiled headers lose the pragmas with which the standard library turns these warnings off in its own code.
set(misplaced_warnings -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
foreach(folder kernels plan rng library)
  target_compile_options(whitecap_${folder} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${misplaced_warnings}>")
endforeach()
