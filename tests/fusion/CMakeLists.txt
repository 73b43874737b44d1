# The trials are a library of their own, so that their loops are optimised.
add_library(whitecap_fusion_trials STATIC runner.cpp strided.cpp trials.cpp)
target_include_directories(whitecap_fusion_trials PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(whitecap_fusion_trials PUBLIC whitecap_reference whitecap_plan whitecap_rng whitecap_checker)

whitecap_add_test(fusion_test SOURCES field_rounding_test.cpp field_test.cpp fusion_test.cpp
                  LIBRARIES whitecap_fusion_trials whitecap_library)
