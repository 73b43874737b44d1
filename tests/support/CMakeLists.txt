# A library of its own, so that its loops are optimised.
add_library(whitecap_reference STATIC reference.cpp)
target_include_directories(whitecap_reference PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whitecap_reference PRIVATE fftw3l)
