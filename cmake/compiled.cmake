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

file(GLOB_RECURSE definitions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.ipp")
set(compiled_sources "")
foreach(definition IN LISTS definitions)
  set(source "${PROJECT_BINARY_DIR}/compiled/${definition}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"${definition}\"\n")
  list(APPEND compiled_sources "${source}")
endforeach()

add_library(tfgraph_lite_compiled STATIC EXCLUDE_FROM_ALL ${compiled_sources})
add_library(tfgraph_lite::compiled ALIAS tfgraph_lite_compiled)
target_link_libraries(tfgraph_lite_compiled PUBLIC tfgraph_lite::tfgraph_lite)
target_compile_definitions(tfgraph_lite_compiled PUBLIC TFGRAPH_LITE_COMPILED)
target_compile_options(tfgraph_lite_compiled PRIVATE "SHELL:${TFGRAPH_LITE_LIBRARY_FLAGS}")
set_target_properties(tfgraph_lite_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
tfgraph_lite_warn(tfgraph_lite_compiled)
tfgraph_lite_batch(tfgraph_lite_compiled 4)
