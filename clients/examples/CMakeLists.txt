# The examples build with Whitecap, or as a project of their own against an installed copy:
#   cmake -S clients/examples -B /tmp/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(whitecap_examples LANGUAGES C CXX)

if(NOT TARGET whitecap::whitecap)
  find_package(whitecap 0.2 REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_compile_features(example_${name} PRIVATE cxx_std_20)
  target_link_libraries(example_${name} PRIVATE whitecap::whitecap m)
endforeach()
