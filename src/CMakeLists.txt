# One folder is one library. It may use only what it lists, which keeps the rows of docs/architecture.md.
function(clrepro_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT LEVEL_ZERO_INCLUDE_DIR)
    list(FILTER sources EXCLUDE REGEX "/worker/level_zero_")
  endif()
  add_library(clrepro_${name} STATIC ${sources})
  target_include_directories(clrepro_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(clrepro_${name} PUBLIC ${ARGN})
endfunction()

clrepro_folder(util fmt::fmt-header-only nlohmann_json::nlohmann_json OpenSSL::Crypto)
target_compile_definitions(clrepro_util PUBLIC CLREPRO_VERSION="${PROJECT_VERSION}"
                           CLREPRO_HELPER_DIR="${CLREPRO_HELPER_DIR}" CL_TARGET_OPENCL_VERSION=300)
clrepro_folder(os clrepro_util PkgConfig::LIBDW Threads::Threads ${CMAKE_DL_LIBS})
clrepro_folder(case clrepro_os)
clrepro_folder(result clrepro_case)
clrepro_folder(protocol clrepro_result)
clrepro_folder(worker clrepro_protocol PkgConfig::OPENCL)
if(LEVEL_ZERO_INCLUDE_DIR)
  target_include_directories(clrepro_worker SYSTEM PUBLIC ${LEVEL_ZERO_INCLUDE_DIR})
  target_compile_definitions(clrepro_worker INTERFACE CLREPRO_LEVEL_ZERO)
endif()
clrepro_folder(layer clrepro_protocol)
clrepro_folder(runner clrepro_protocol ${SPIRV_TOOLS_LIBRARY})
clrepro_folder(report clrepro_result ${STB_LIBRARY})
clrepro_folder(bundle clrepro_report PkgConfig::LIBZIP PkgConfig::ISAL)
clrepro_folder(workflows clrepro_bundle clrepro_runner)
clrepro_folder(archive clrepro_bundle clrepro_runner)
clrepro_folder(import clrepro_runner ${GUMBO_LIBRARY} ${MIMETIC_LIBRARY})
clrepro_folder(capture clrepro_workflows)
clrepro_folder(check clrepro_runner)
clrepro_folder(triage clrepro_workflows clrepro_check)
clrepro_folder(reduce clrepro_workflows clrepro_check)
clrepro_folder(cli clrepro_triage clrepro_reduce clrepro_capture clrepro_workflows clrepro_archive clrepro_import CLI11::CLI11)
set_target_properties(clrepro_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 32)

# A library that the worker has loaded shadows the version that a driver ships. These files pull in shared
# libraries, so they stay in objects of their own, which the worker does not link.
set_source_files_properties(util/sha256.cpp os/unwinder.cpp os/supervised_process.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/templates/*)
add_custom_command(OUTPUT builtin_templates.cpp
                   COMMAND ${CMAKE_COMMAND} -D FOLDER=${PROJECT_SOURCE_DIR}/templates -D OUTPUT=builtin_templates.cpp
                           -P ${PROJECT_SOURCE_DIR}/scripts/embed-templates.cmake
                   DEPENDS ${templates} ${PROJECT_SOURCE_DIR}/scripts/embed-templates.cmake)
target_sources(clrepro_report PRIVATE builtin_templates.cpp)
set_source_files_properties(builtin_templates.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clrepro_report SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

add_executable(clrepro cli/main.cpp)
target_link_libraries(clrepro PRIVATE clrepro_cli)
set_target_properties(clrepro PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CLREPRO_SANITIZE)
  # Looking up the shared one's symbols is a tenth of the time of `show`.
  target_link_options(clrepro PRIVATE -static-libstdc++ -static-libgcc)
endif()
install(TARGETS clrepro DESTINATION bin)

# Some drivers need a newer libstdc++ than the system's, and fail to load once that one is in the process.
add_executable(clrepro-worker worker/main.cpp)
target_link_libraries(clrepro-worker PRIVATE clrepro_worker)
target_link_options(clrepro-worker PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
# The worker hashes nothing, but the linker notes libcrypto as needed before it drops the unused code that calls it.
set(without_libcrypto LINKER:--defsym=SHA256_Init=0,--defsym=SHA256_Update=0,--defsym=SHA256_Final=0)
target_link_options(clrepro-worker PRIVATE ${without_libcrypto})
set_target_properties(clrepro-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLREPRO_HELPER_DIR})
install(TARGETS clrepro-worker DESTINATION ${CLREPRO_HELPER_DIR})
add_dependencies(clrepro clrepro-worker)

# The capture layer runs inside other programs, so like the worker it brings no shared library with it.
# It is optimised in every build: it is on the path of each launch, and the preload's dlsym needs its tail call.
target_compile_options(clrepro_layer PUBLIC -O2)
foreach(entry layer preload)
  add_library(clrepro-${entry} MODULE layer/entry/${entry}.cpp)
  target_link_libraries(clrepro-${entry} PRIVATE clrepro_layer)
  target_link_options(clrepro-${entry} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete,-z,defs
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/entry/exports.map
                      ${without_libcrypto})
  set_target_properties(clrepro-${entry} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLREPRO_HELPER_DIR})
  install(TARGETS clrepro-${entry} DESTINATION ${CLREPRO_HELPER_DIR})
  add_dependencies(clrepro clrepro-${entry})
endforeach()

if(CLREPRO_SANITIZE OR CLREPRO_FUZZ)
  include(${PROJECT_SOURCE_DIR}/scripts/sanitizers.cmake)
endif()
