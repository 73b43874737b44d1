# libwhitecap.so. Its objects are a target of their own so that tests can reach what it does not export.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(whitecap_library OBJECT ${sources})
target_include_directories(whitecap_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(whitecap_library PUBLIC whitecap_plan whitecap_rng ${CMAKE_DL_LIBS})
set_source_files_properties(api/info.cpp PROPERTIES COMPILE_DEFINITIONS WHITECAP_VERSION="${PROJECT_VERSION}")

add_library(whitecap SHARED)
target_include_directories(whitecap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(whitecap INTERFACE cxx_std_17)
target_link_libraries(whitecap PRIVATE whitecap_library)
# Graphs call back into the library when they end, so dlclose must leave it mapped.
target_link_options(whitecap PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
target_link_options(whitecap PRIVATE ${WHITECAP_OWN_RUNTIME})
set_target_properties(whitecap PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A wheel cannot hold the links of a versioned library.
if(NOT SKBUILD)
  set_target_properties(whitecap PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${WHITECAP_ABI})
endif()
