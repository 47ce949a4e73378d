cmake_minimum_required(VERSION 3.10)
project(repro C)

# Run the program in this folder: it reads the files beside repro.c.
add_executable(repro repro.c)
set_target_properties(repro PROPERTIES C_STANDARD 99)
if(NOT WIN32)
  target_link_libraries(repro PRIVATE ${CMAKE_DL_LIBS} m)
endif()
