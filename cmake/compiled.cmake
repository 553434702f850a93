# tfgraph_lite::compiled: the hosted definitions, compiled once. It is built only for what links it.

set(TFGRAPH_LITE_LIBRARY_FLAGS "" CACHE STRING "Further compiler flags for tfgraph_lite::compiled, such as -O2")
set(TFGRAPH_LITE_PREBUILT "" CACHE FILEPATH "The archive of another build of these sources, to link instead")

if(TFGRAPH_LITE_PREBUILT)
  add_library(tfgraph_lite::compiled STATIC IMPORTED GLOBAL)
  set_target_properties(tfgraph_lite::compiled PROPERTIES IMPORTED_LOCATION "${TFGRAPH_LITE_PREBUILT}")
  target_link_libraries(tfgraph_lite::compiled INTERFACE tfgraph_lite::tfgraph_lite)
  target_compile_definitions(tfgraph_lite::compiled INTERFACE TFGRAPH_LITE_COMPILED)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/pieces.cmake")
tfgraph_lite_write_pieces("${PROJECT_SOURCE_DIR}/include" compiled_sources)

add_library(tfgraph_lite_compiled STATIC EXCLUDE_FROM_ALL ${compiled_sources})
add_library(tfgraph_lite::compiled ALIAS tfgraph_lite_compiled)
target_link_libraries(tfgraph_lite_compiled PUBLIC tfgraph_lite::tfgraph_lite)
target_compile_definitions(tfgraph_lite_compiled PUBLIC TFGRAPH_LITE_COMPILED)
target_compile_options(tfgraph_lite_compiled PRIVATE "SHELL:${TFGRAPH_LITE_LIBRARY_FLAGS}")
set_target_properties(tfgraph_lite_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
tfgraph_lite_warn(tfgraph_lite_compiled)
