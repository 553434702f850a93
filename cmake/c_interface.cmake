# Adds tfgraph_lite_c, the C interface, from its SOURCE and the FOLDER of its header. It is built only for what links it.
function(tfgraph_lite_add_c_interface source folder)
  add_library(tfgraph_lite_c STATIC EXCLUDE_FROM_ALL "${source}")
  target_include_directories(tfgraph_lite_c PUBLIC "${folder}")
  target_link_libraries(tfgraph_lite_c PRIVATE tfgraph_lite::tfgraph_lite)
  if(NOT MSVC)
    target_compile_options(tfgraph_lite_c PRIVATE -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
  endif()
endfunction()
