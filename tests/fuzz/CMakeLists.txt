# One libFuzzer program for each source here. They link only under the fuzz preset; scripts/sanitize runs them.
if(NOT TARGET whitecap_cli_data)
  return()
endif()

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE $<IF:$<STREQUAL:${name},npy>,whitecap_cli_data,whitecap_library>)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
