# The suite's machinery is a library of its own, so that its loops are optimised.
add_library(whitecap_accuracy STATIC case.cpp random_case.cpp tones.cpp verify.cpp)
target_link_libraries(whitecap_accuracy PUBLIC whitecap_reference whitecap_kernels)

# The same tests run twice: for any target under the checker, and through the public API on this machine's device.
set(suite main.cpp sweep.cpp transforms_test.cpp)
whitecap_add_test(checked_accuracy_test SOURCES ${suite} checked_executor.cpp checked_test.cpp
                  LIBRARIES whitecap_accuracy whitecap_plan whitecap_checker)
whitecap_add_test(device_accuracy_test SOURCES ${suite} device_executor.cpp LIBRARIES whitecap_accuracy whitecap)
