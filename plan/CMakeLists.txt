file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(whitecap_plan STATIC ${sources})
set_target_properties(whitecap_plan PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(whitecap_plan PUBLIC whitecap_kernels)
