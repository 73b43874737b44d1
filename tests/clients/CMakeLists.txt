# The clients are tested as their users run them, with NumPy as the reference.
find_program(WHITECAP_PYTEST pytest REQUIRED)

add_library(wrong_direction MODULE wrong_direction.cpp)
set_target_properties(wrong_direction PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(wrong_direction PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(wrong_direction PRIVATE ${CMAKE_DL_LIBS})

# Adds test_NAME.py. Further arguments are NAME=value pairs for its environment.
function(whitecap_add_pytest name)
  add_test(NAME ${name} COMMAND ${WHITECAP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(environment ${WHITECAP_TEST_ENVIRONMENT} WRONG_DIRECTION=$<TARGET_FILE:wrong_direction> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

set(compilers CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} "CFLAGS=${CMAKE_C_FLAGS}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
whitecap_add_pytest(tree WHITECAP_LIBRARY=$<TARGET_FILE:whitecap>)

if(TARGET whitecap_cli)
  foreach(name cli_cache cli_fft cli_field cli_files cli_rand cli_reports cli_tune)
    whitecap_add_pytest(${name} WHITECAP_COMMAND=$<TARGET_FILE:whitecap_cli>)
  endforeach()
  whitecap_add_pytest(
    manual WHITECAP_COMMAND=$<TARGET_FILE:whitecap_cli> WHITECAP_LIBRARY=$<TARGET_FILE:whitecap> ${compilers})
  whitecap_add_pytest(install CMAKE_COMMAND=${CMAKE_COMMAND} WHITECAP_BUILD=${PROJECT_BINARY_DIR} ${compilers})
endif()

if(TARGET whitecap-bench)
  whitecap_add_pytest(bench WHITECAP_COMMAND=$<TARGET_FILE:whitecap-bench>)
endif()

# Each example checks its own result.
if(WHITECAP_EXAMPLES)
  get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/clients/examples BUILDSYSTEM_TARGETS)
endif()
foreach(example IN LISTS examples)
  add_test(NAME ${example} COMMAND ${example})
  set_tests_properties(${example} PROPERTIES ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT}")
endforeach()

# The Python and Julia tests compare their draws with the same file.
add_executable(draws draws.c)
target_link_libraries(draws PRIVATE whitecap)
add_test(NAME draws COMMAND sh -c "\"$0\" | diff - \"$1\"" $<TARGET_FILE:draws> ${CMAKE_CURRENT_SOURCE_DIR}/draws.txt)
set_tests_properties(draws PROPERTIES ENVIRONMENT "${WHITECAP_TEST_ENVIRONMENT}")
