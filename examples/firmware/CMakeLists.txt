# cmake -S examples/firmware -B build-firmware --toolchain cortex-m4.cmake && cmake --build build-firmware
cmake_minimum_required(VERSION 3.21)
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "MinSizeRel is -Os")
project(firmware LANGUAGES C CXX)

add_subdirectory(../.. tfgraph_lite)

add_library(board OBJECT board.cpp)
tfgraph_lite_configure(board)
target_link_options(board INTERFACE -T "${CMAKE_CURRENT_SOURCE_DIR}/board.ld")

foreach(source IN ITEMS baseline.cpp scan.cpp signature.cpp index.cpp inspect.cpp weights.c)
  cmake_path(GET source STEM program)
  add_executable(${program} ${source})
  tfgraph_lite_configure(${program})
  target_link_libraries(${program} PRIVATE board)
  set_target_properties(${program} PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/board.ld")
endforeach()

target_link_libraries(weights PRIVATE tfgraph_lite::c)
set_target_properties(weights PROPERTIES C_STANDARD 99 LINKER_LANGUAGE C)
