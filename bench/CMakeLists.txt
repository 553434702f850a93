# Every bench/*.cpp goes into one program. A file whose name holds a peer's name is left out when that peer is absent.

find_package(benchmark REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/tensorflow_protos.cmake")

find_path(protozero_include protozero/pbf_reader.hpp)
if(protozero_include)
  add_library(protozero INTERFACE IMPORTED)
  target_include_directories(protozero INTERFACE "${protozero_include}")
endif()

find_path(nanopb_include pb_decode.h PATH_SUFFIXES nanopb)
find_library(nanopb_library protobuf-nanopb)
if(nanopb_include AND nanopb_library)
  add_library(nanopb INTERFACE IMPORTED)
  target_include_directories(nanopb INTERFACE "${nanopb_include}")
  target_link_libraries(nanopb INTERFACE "${nanopb_library}")
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
foreach(peer IN ITEMS protozero nanopb tensorflow_protos::absl tensorflow_protos::libprotobuf tensorflow_protos::upb)
  string(REGEX REPLACE ".*::" "" name ${peer})
  if(TARGET ${peer})
    list(APPEND peers ${peer})
  else()
    message(NOTICE "Skipping the rows that need ${name}, which was not found")
    list(FILTER sources EXCLUDE REGEX ${name})
  endif()
endforeach()

add_executable(tfgraph_bench ${sources})
tfgraph_lite_configure(tfgraph_bench)
target_link_libraries(tfgraph_bench PRIVATE benchmark::benchmark ${peers})
