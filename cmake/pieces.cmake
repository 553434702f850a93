# The compiled library is built in pieces, so that a linker leaves out those that a program does not call.
# meson.build has the same rule.

# Writes a source file for each piece of the headers in INCLUDE_DIR, and sets RESULT to their paths. All that loading
# and summarizing a model takes is one piece, and the rest of each layer is another.
# -DCMAKE_UNITY_BUILD=OFF makes a piece of each .ipp file.
function(tfgraph_lite_write_pieces include_dir result)
  file(GLOB_RECURSE definitions CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/tfgraph_lite/*.ipp")
  set(pieces "")
  foreach(definition IN LISTS definitions)
    if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
      set(piece "${definition}")
    elseif(definition MATCHES "^tfgraph_lite/(base|view|stream|graph|text|ops|model|io|infer)/|/(summary|tensor)[.]ipp"
           AND NOT definition MATCHES "/(assets|atomic_file|frames|objects|print|selection|walk)[.]ipp")
      set(piece load)
    else()
      string(REGEX REPLACE "^tfgraph_lite/([a-z]+)/.*" "\\1" piece "${definition}")
    endif()
    list(APPEND pieces "${piece}")
    string(APPEND "includes_${piece}" "#include \"${definition}\"\n")
  endforeach()

  list(REMOVE_DUPLICATES pieces)
  set(sources "")
  foreach(piece IN LISTS pieces)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/compiled/${piece}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "${includes_${piece}}")
    list(APPEND sources "${source}")
  endforeach()
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()
