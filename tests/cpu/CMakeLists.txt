whitecap_add_test(cpu_test SOURCES functions_test.cpp pipeline_test.cpp transform_test.cpp
                  LIBRARIES whitecap_accuracy whitecap_pipeline_trials whitecap_plan)

# device_accuracy_test itself takes the processor's widest vectors.
foreach(set avx2 portable)
  whitecap_add_entry(device_accuracy_test.${set} COMMAND device_accuracy_test
                     ENVIRONMENT WHITECAP_DEVICE=cpu WHITECAP_SIMD=${set})
endforeach()
