# The Python package's extension. pip builds it through pyproject.toml; BUILD/python is the same package, uninstalled.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/whitecap)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(whitecap_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(whitecap_python PRIVATE whitecap)
set_target_properties(whitecap_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH $ORIGIN)

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/whitecap whitecap/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/whitecap/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS whitecap_python whitecap LIBRARY DESTINATION whitecap COMPONENT python)
endif()
