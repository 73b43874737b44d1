# The whitecap command.
find_package(PNG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whitecap_cli_data STATIC ${sources})
target_link_libraries(whitecap_cli_data PUBLIC whitecap_client_common PRIVATE PNG::PNG)

# The commands only read options and call the libraries. CLI11 takes long to compile, and longer to optimise.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(whitecap_cli ${commands})
target_compile_options(whitecap_cli PRIVATE -O0)
target_precompile_headers(whitecap_cli PRIVATE <CLI/CLI.hpp> <complex> <filesystem> <random>)
target_link_libraries(whitecap_cli PRIVATE whitecap_cli_data ${CMAKE_DL_LIBS})

file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(
  whitecap_cli PROPERTIES OUTPUT_NAME whitecap RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                          INSTALL_RPATH $ORIGIN/${library_folder})
install(TARGETS whitecap_cli)
