# What the command line and the benchmark share.
find_package(CLI11 REQUIRED)

add_library(whitecap_client_common STATIC transform.cpp)
target_include_directories(whitecap_client_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whitecap_client_common PUBLIC whitecap CLI11::CLI11)
