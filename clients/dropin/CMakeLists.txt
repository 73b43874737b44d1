# Libraries with the names and symbols of cuFFT, hipFFT, cuRAND and hipRAND. They need none of the vendors' files.
add_library(whitecap_dropin STATIC calls.cpp fft_layout.cpp fft_plan.cpp generator.cpp)
target_include_directories(whitecap_dropin PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whitecap_dropin PUBLIC whitecap Threads::Threads)

# Built and installed, the libraries lie in whitecap/dropin beside libwhitecap, where `whitecap run` looks for them.
function(add_dropin prefix major api)
  set(name dropin_${prefix})
  add_library(${name} SHARED ${api} ${prefix}.cpp)
  target_compile_definitions(${name} PRIVATE WHITECAP_PREFIX=${prefix} WHITECAP_SONAME="lib${prefix}.so.${major}")
  target_link_libraries(${name} PRIVATE whitecap_dropin)
  # There is no plain .so name, so that no program is linked against one by accident.
  set_target_properties(
    ${name} PROPERTIES OUTPUT_NAME ${prefix} SUFFIX .so.${major} INSTALL_RPATH $ORIGIN/../.. BUILD_WITH_INSTALL_RPATH ON
                       LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:whitecap>/whitecap/dropin)

  # NVIDIA's symbols carry the soname as their version, and programs linked against them ask for it.
  if(prefix MATCHES ^cu)
    set(version lib${prefix}.so.${major})
  endif()
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${prefix}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "${version} { global: ${prefix}*; local: *; };\n")
  # Unlike a RUNPATH, an RPATH leaves the program's own in force, which may lead to the newer libstdc++ that it needs.
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports},--disable-new-dtags,-z,nodelete)
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/whitecap/dropin)
endfunction()

add_dropin(cufft 12 fft_api.cpp)
add_dropin(hipfft 0 fft_api.cpp)
add_dropin(curand 10 rand_api.cpp)
add_dropin(hiprand 1 rand_api.cpp)
