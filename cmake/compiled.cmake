# tfgraph_lite::compiled: the hosted definitions, compiled once. It is built only for what links it.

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
set_target_properties(tfgraph_lite_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
tfgraph_lite_warn(tfgraph_lite_compiled)
tfgraph_lite_batch(tfgraph_lite_compiled 4)
