cmake_minimum_required(VERSION 3.21)
project(
  tfgraph_lite
  VERSION 0.2.0
  DESCRIPTION "Reads, analyses and rewrites TensorFlow model files without TensorFlow or protobuf"
  LANGUAGES CXX)

option(TFGRAPH_LITE_COMMAND "Build the tfgraph command" ${PROJECT_IS_TOP_LEVEL})
option(TFGRAPH_LITE_INSTALL "Add install and packaging rules" ${PROJECT_IS_TOP_LEVEL})
option(TFGRAPH_LITE_TESTS "Build the tests and examples (needs doctest)" OFF)
option(TFGRAPH_LITE_BENCH "Build the benchmarks (needs Google Benchmark)" OFF)
option(TFGRAPH_LITE_FUZZ "Build the fuzz targets (needs Clang)" OFF)
option(TFGRAPH_LITE_PYTHON "Build the Python extension, as pip does (needs nanobind)" OFF)
option(TFGRAPH_LITE_WERROR "Treat warnings in this project's programs as errors" OFF)

add_library(tfgraph_lite INTERFACE)
add_library(tfgraph_lite::tfgraph_lite ALIAS tfgraph_lite)
target_include_directories(tfgraph_lite INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(tfgraph_lite INTERFACE cxx_std_17)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

include(cmake/programs.cmake)
include(cmake/compiled.cmake)

if(TFGRAPH_LITE_TESTS)
  enable_testing()
endif()
if(TFGRAPH_LITE_COMMAND)
  add_subdirectory(cli)
endif()
if(TFGRAPH_LITE_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(TFGRAPH_LITE_BENCH)
  add_subdirectory(bench)
endif()
if(TFGRAPH_LITE_FUZZ)
  add_subdirectory(fuzz)
endif()
if(TFGRAPH_LITE_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(TFGRAPH_LITE_INSTALL)
  include(cmake/install.cmake)
endif()
