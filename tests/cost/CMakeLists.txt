# The tools that refit the cost model (docs/costs.md), and its tests.
add_library(whitecap_cost_samples STATIC samples.cpp)
target_link_libraries(whitecap_cost_samples PUBLIC whitecap_plan)

add_executable(time_tilings time_tilings.cpp)
target_compile_options(time_tilings PRIVATE -O0)
target_link_libraries(time_tilings PRIVATE whitecap_cost_samples whitecap_library)

add_executable(fit_weights fit_weights.cpp)
target_compile_definitions(fit_weights PRIVATE WEIGHTS_HEADER="${PROJECT_SOURCE_DIR}/plan/cost/weights.hpp")
target_link_libraries(fit_weights PRIVATE whitecap_cost_samples whitecap_library)

whitecap_add_test(cost_test SOURCES cost_test.cpp LIBRARIES whitecap_cost_samples whitecap_accuracy whitecap_checker)
target_compile_definitions(cost_test PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")

# The manual's recipe, on the CPU's interpreter.
set(list "printf 'c2c\\tf32\\t%s\\t8000\\n' 16 18 20 24 28 30 32 36 40 42 48 50")
whitecap_add_entry(refit COMMAND sh -c "${list} | \"$0\" 3 | \"$1\" sm_90" $<TARGET_FILE:time_tilings>
                   $<TARGET_FILE:fit_weights> ENVIRONMENT WHITECAP_DEVICE=cpu WHITECAP_TARGET=sm_90)
