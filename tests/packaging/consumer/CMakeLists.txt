# A user's project: it fetches the library from GIT_URL if that is set, and otherwise finds it installed.

cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tfgraph_lite GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(tfgraph_lite)
  if(TARGET tfgraph OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "tfgraph_lite added a program or a build type to the project that fetched it")
  endif()
else()
  find_package(tfgraph_lite 0.1 REQUIRED)
endif()

add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE tfgraph_lite::c)

add_executable(consumer main.cpp count_nodes.cpp)
if(COMPILED)
  target_link_libraries(consumer PRIVATE tfgraph_lite::compiled)
  target_compile_definitions(consumer PRIVATE USE_LOAD)
  add_executable(exporter exporter.cpp)
  target_link_libraries(exporter PRIVATE tfgraph_lite::compiled)
else()
  target_link_libraries(consumer PRIVATE tfgraph_lite::tfgraph_lite)
endif()
