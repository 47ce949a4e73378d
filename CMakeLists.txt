cmake_minimum_required(VERSION 3.22)
project(clrepro VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Turns an OpenCL driver bug into a report that anyone can reproduce")

option(CLREPRO_BUILD_TESTS "Build the unit tests and the test drivers" OFF)
option(CLREPRO_WERROR "Treat compiler warnings as errors" OFF)
option(CLREPRO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLREPRO_FUZZ "Build the libFuzzer targets, with those sanitizers; needs Clang and the tests" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# The header-only libraries are most of the compile time, so a folder is compiled in few units.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# Generated data must have the same bits on every machine, hence no fused multiply-add.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    -ffp-contract=off -ffunction-sections "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(LINKER:--as-needed LINKER:--gc-sections LINKER:--build-id)
if(CLREPRO_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip>=1.6)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(LIBDEFLATE REQUIRED IMPORTED_TARGET libdeflate)
find_library(STB_LIBRARY NAMES libstb.a stb REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
# Only `import` uses these two. Linked statically, they cost the other commands nothing at their start.
find_library(GUMBO_LIBRARY NAMES libgumbo.a gumbo REQUIRED)
find_library(MIMETIC_LIBRARY NAMES libmimetic.a mimetic REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
# Only the headers: the loader is opened at run time.
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/loader/ze_loader.h)
if(NOT LEVEL_ZERO_INCLUDE_DIR)
  message(STATUS "Level Zero's headers (libze-dev) are missing, so --api level-zero will not work")
endif()

# The build tree has the installed layout, so the worker is found the same way in both.
set(CLREPRO_HELPER_DIR libexec/clrepro)
add_subdirectory(src)

install(FILES README.md LICENSE DESTINATION share/doc/clrepro)
install(DIRECTORY docs DESTINATION share/doc/clrepro)
install(DIRECTORY templates/schema DESTINATION share/clrepro)
foreach(kind host expected)
  configure_file(templates/schema/${kind}.schema.json share/clrepro/schema/${kind}.schema.json COPYONLY)
endforeach()
install(DIRECTORY cases templates DESTINATION share/clrepro USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The clrepro authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)

if(CLREPRO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
