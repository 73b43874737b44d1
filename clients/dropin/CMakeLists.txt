# Libraries with the names and symbols of cuFFT, hipFFT, cuRAND and hipRAND, and the launcher that preloads them. They
# need none of the vendors' files.
file(GLOB common CONFIGURE_DEPENDS common/*.cpp)
add_library(whitecap_dropin STATIC ${common} fft/layout.cpp fft/plan.cpp fft/staging.cpp random/generator.cpp
                                   random/history.cpp random/pseudo.cpp random/sobol.cpp)
target_include_directories(whitecap_dropin PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whitecap_dropin PUBLIC whitecap Threads::Threads ${CMAKE_DL_LIBS})

# They lie in whitecap/dropin beside libwhitecap, where `whitecap run` looks for them. A wheel has them in the package.
set(built $<TARGET_FILE_DIR:whitecap>/whitecap/dropin)
if(SKBUILD)
  set(installed DESTINATION whitecap/dropin COMPONENT python)
  set(library_folder $ORIGIN/..)
else()
  set(installed DESTINATION ${CMAKE_INSTALL_LIBDIR}/whitecap/dropin)
  set(library_folder $ORIGIN/../..)
endif()

add_executable(whitecap_run run/main.cpp run/report.cpp)
target_include_directories(whitecap_run PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_options(whitecap_run PRIVATE ${WHITECAP_OWN_RUNTIME})
set_target_properties(whitecap_run PROPERTIES OUTPUT_NAME whitecap-run RUNTIME_OUTPUT_DIRECTORY ${built})
install(TARGETS whitecap_run RUNTIME ${installed})

function(add_dropin name family prefix major)
  add_library(${name} SHARED ${family}/api.cpp ${family}/${prefix}.cpp)
  target_compile_definitions(${name} PRIVATE WHITECAP_PREFIX=${prefix} WHITECAP_MAJOR=${major}
                                             WHITECAP_SONAME="lib${prefix}.so.${major}")
  target_link_libraries(${name} PRIVATE whitecap_dropin)
  # There is no plain .so name, so that no program is linked against one by accident.
  set_target_properties(
    ${name} PROPERTIES OUTPUT_NAME ${prefix} SUFFIX .so.${major} INSTALL_RPATH "${library_folder};$ORIGIN"
                       BUILD_WITH_INSTALL_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${built})

  # NVIDIA's symbols carry the soname as their version, and programs linked against them ask for it.
  if(prefix MATCHES ^cu)
    set(version lib${prefix}.so.${major})
  endif()
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "${version} { global: ${prefix}*; __${prefix}*; local: *; };\n")
  # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, which may lead to another libwhitecap.
  target_link_options(${name} PRIVATE ${WHITECAP_OWN_RUNTIME}
                      LINKER:--version-script=${exports},--disable-new-dtags,-z,nodelete)
  install(TARGETS ${name} LIBRARY ${installed})
  add_dependencies(whitecap_run ${name})
endfunction()

add_dropin(dropin_cufft fft cufft 12)
add_dropin(dropin_cufft11 fft cufft 11)
add_dropin(dropin_hipfft fft hipfft 0)
add_dropin(dropin_curand random curand 10)
add_dropin(dropin_hiprand random hiprand 1)

# CuPy for CUDA 12 looks up a function in the newest cuFFT that is loaded. As a dependency, the older one is searched too.
# A test that links the newer one names both, or the linker warns of a conflict.
target_link_libraries(dropin_cufft PUBLIC -Wl,--push-state,--no-as-needed dropin_cufft11 -Wl,--pop-state)

if(TARGET whitecap_cli)
  add_dependencies(whitecap_cli whitecap_run)
endif()
if(TARGET whitecap_python AND NOT SKBUILD)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/library/whitecap/dropin)
  file(CREATE_LINK ../../library/whitecap/dropin ${PROJECT_BINARY_DIR}/python/whitecap/dropin SYMBOLIC)
endif()
