file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(whitecap_plan STATIC ${sources})
target_link_libraries(whitecap_plan PUBLIC whitecap_kernels whitecap_codelets)
