# The trials are a library of their own, so that their loops are optimised.
add_library(whitecap_pipeline_trials STATIC programs.cpp reference.cpp trial.cpp)
target_include_directories(whitecap_pipeline_trials PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(whitecap_pipeline_trials PUBLIC whitecap_reference whitecap_plan whitecap_checker whitecap_rng whitecap)

whitecap_add_test(pipeline_test SOURCES api_test.cpp fusing_test.cpp parts_test.cpp random_test.cpp LIBRARIES whitecap_pipeline_trials)
