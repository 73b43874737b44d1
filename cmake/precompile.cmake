# Precompiles the standard headers, on which the library's sources would otherwise spend much of their build.

# A launcher such as ccache saves more, and by default it caches nothing that uses a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

set(headers <algorithm> <array> <atomic> <bit> <cmath> <complex> <cstring> <functional> <map> <memory> <mutex> <numeric>
            <optional> <set> <span> <stdexcept> <string> <variant> <vector>)
target_precompile_headers(whitecap_kernels PRIVATE ${headers})
target_precompile_headers(whitecap_plan REUSE_FROM whitecap_kernels)
target_precompile_headers(whitecap_rng PRIVATE ${headers}) # Its flags differ.
target_precompile_headers(whitecap_library PRIVATE ${headers} <condition_variable> <filesystem> <fstream> <thread>)

# GCC's precompiled headers lose the pragmas with which the standard library turns these warnings off in its own code.
set(misplaced_warnings -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
foreach(folder kernels plan rng library)
  target_compile_options(whitecap_${folder} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${misplaced_warnings}>")
endforeach()
