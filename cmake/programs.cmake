# How this project's own programs are compiled. None of it reaches a project that only links the library.

if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# Turns on the project's warnings.
function(tfgraph_lite_warn target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
    if(TFGRAPH_LITE_WERROR)
      target_compile_options(${target} PRIVATE -Werror)
    endif()
  endif()
endfunction()

# Links TARGET to the header-only library, with the project's warnings.
function(tfgraph_lite_configure target)
  target_link_libraries(${target} PRIVATE tfgraph_lite::tfgraph_lite)
  tfgraph_lite_warn(${target})
endfunction()

# Compiles TARGET's sources as BATCHES translation units, since each unit pays to parse the headers again.
# -DCMAKE_UNITY_BUILD=OFF compiles them one by one.
function(tfgraph_lite_batch target batches)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  math(EXPR size "(${count} + ${batches} - 1) / ${batches}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${size})
  # GCC takes an included .cpp file for a header, and then objects to its file-local types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
