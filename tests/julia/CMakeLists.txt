# What the Julia tests need built. scripts/test-julia runs them.
add_executable(julia_sizes sizes.c)
target_link_libraries(julia_sizes PRIVATE whitecap)
add_dependencies(julia_sizes stand_in_rocm6)
