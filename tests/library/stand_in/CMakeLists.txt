# The stand-in HIP runtime and compiler, built against the real headers: as ROCm 5, as its successors, and as chipStar.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET default)
# The library calls a runtime through types that are only passed alike.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)

add_library(stand_in_objects OBJECT compiler.cpp devices.cpp grid.cpp modules.cpp streams.cpp)
target_include_directories(stand_in_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(stand_in_objects SYSTEM PRIVATE ${HIP_HEADERS})
target_compile_definitions(stand_in_objects PRIVATE __HIP_PLATFORM_AMD__)
target_compile_options(stand_in_objects PRIVATE -O0)
target_link_libraries(stand_in_objects PUBLIC ${CMAKE_DL_LIBS})
# Sanitizers cannot follow its fibers, and a tail call would end a frame that they jump back to.
set_source_files_properties(grid.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=all;-fno-optimize-sibling-calls")

foreach(release rocm5 rocm6 chipstar)
  add_library(stand_in_${release} MODULE)
  target_link_libraries(stand_in_${release} PRIVATE stand_in_objects)
  target_link_options(stand_in_${release} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${release}.map)
endforeach()
