# What all tests share. Each folder here that has a CMakeLists.txt is added.
find_package(GTest REQUIRED CONFIG)

# Tests spend their time inside the libraries, so their own sources are compiled for build speed: unoptimised, and
# against one precompiled header. GCC only accepts that header under the flags that made it, hence one PIC setting.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_definitions(WHITECAP_FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/formats")
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(whitecap_test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_compile_options(whitecap_test_headers PRIVATE -O0)
target_link_libraries(whitecap_test_headers PRIVATE GTest::gmock Threads::Threads)
target_precompile_headers(
  whitecap_test_headers PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <algorithm> <cmath> <complex> <filesystem> <fstream> <numeric> <random> <span> <thread>)

# Keeps tests out of the user's kernel cache and wisdom. Give it to every test that loads the library.
set(WHITECAP_TEST_ENVIRONMENT WHITECAP_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache WHITECAP_WISDOM=none)

# At its end ctest names each GoogleTest that was skipped, with its entry and the reason.
set(WHITECAP_SKIPS ${PROJECT_BINARY_DIR}/skipped)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "\"@CMAKE_COMMAND@\" -DCLEAR=ON -P \"@CMAKE_CURRENT_BINARY_DIR@/skips.cmake\"")
set(CTEST_CUSTOM_POST_TEST "\"@CMAKE_COMMAND@\" -P \"@CMAKE_CURRENT_BINARY_DIR@/skips.cmake\"")
]])
configure_file(support/skips.cmake.in skips.cmake @ONLY)
add_library(whitecap_skips OBJECT support/skips.cpp)
target_compile_options(whitecap_skips PRIVATE -O0)
target_link_libraries(whitecap_skips PRIVATE GTest::gmock Threads::Threads)
target_precompile_headers(whitecap_skips REUSE_FROM whitecap_test_headers)

# Stands for tests that lack something, as a skipped entry. With WHITECAP_REQUIRE_ALL in the environment it fails.
function(whitecap_missing name what)
  add_test(NAME ${name} COMMAND sh -c "echo \"missing: $0\"; test -z \"$WHITECAP_REQUIRE_ALL\" && exit 77" "${what}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# whitecap_add_entry(NAME COMMAND word... [ENVIRONMENT NAME=value...])
#
# Makes a ctest entry that runs a GoogleTest executable. It shows as skipped if all its tests are.
function(whitecap_add_entry name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set(environment ${WHITECAP_TEST_ENVIRONMENT} WHITECAP_SKIPS=${WHITECAP_SKIPS}/${name} ${arg_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

# whitecap_add_test(NAME SOURCES file... [LIBRARIES target...] [SHARDS n] [ENVIRONMENT NAME=value...])
#
# Makes the GoogleTest executable NAME and a ctest entry for it, or n entries that share its tests between them.
# Sources include from the project's root, and GoogleMock's matchers are available.
function(whitecap_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SHARDS" "SOURCES;LIBRARIES;ENVIRONMENT")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} whitecap_skips GTest::gmock_main Threads::Threads)
  target_precompile_headers(${name} REUSE_FROM whitecap_test_headers)

  if(NOT arg_SHARDS)
    whitecap_add_entry(${name} COMMAND ${name} ENVIRONMENT ${arg_ENVIRONMENT})
    return()
  endif()
  math(EXPR last "${arg_SHARDS} - 1")
  foreach(shard RANGE ${last})
    whitecap_add_entry(${name}.${shard} COMMAND ${name}
                       ENVIRONMENT ${arg_ENVIRONMENT} GTEST_TOTAL_SHARDS=${arg_SHARDS} GTEST_SHARD_INDEX=${shard})
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
