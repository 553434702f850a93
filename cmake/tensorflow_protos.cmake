# TensorFlow's messages as libprotobuf and upb see them, for benchmarks and fuzzers to compare against. Defines
#   tensorflow_protos::libprotobuf   the classes of saved_model.proto and its imports
#   tensorflow_protos::upb           the accessors of graph.proto and its imports
#   tensorflow_protos::absl          Abseil's hash containers
# or none of them, when $TFGRAPH_TF_PREFIX (conda-forge's tensorflow-cpu) is absent. The generated code is compiled
# once, optimised and uninstrumented, in the user's cache. `cmake -P` on this file only generates it.

include_guard()

if(DEFINED ENV{XDG_CACHE_HOME})
  set(cache_dir "$ENV{XDG_CACHE_HOME}/tfgraph_lite")
else()
  set(cache_dir "$ENV{HOME}/.cache/tfgraph_lite")
endif()
if(DEFINED ENV{TFGRAPH_TF_PREFIX})
  set(tf_prefix "$ENV{TFGRAPH_TF_PREFIX}")
else()
  set(tf_prefix "${cache_dir}/tensorflow")
endif()
set(protos_dir "${cache_dir}/protos")

if(NOT EXISTS "${tf_prefix}/bin/protoc-gen-upb")
  message(NOTICE "Doing without libprotobuf, upb and Abseil: they are not in ${tf_prefix}")
  return()
endif()

function(build_tensorflow_protos target)
  file(LOCK "${protos_dir}.lock" GUARD FUNCTION)
  # A copy, so that every checkout shares one build.
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tensorflow_protos/CMakeLists.txt"
                 "${protos_dir}-source/CMakeLists.txt" COPYONLY)
  # With the system's compilers, whichever build asks first.
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX
            "${CMAKE_COMMAND}" -G Ninja -S "${protos_dir}-source" -B "${protos_dir}" "-DTF_PREFIX=${tf_prefix}"
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_CXX_COMPILER_LAUNCHER=
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${protos_dir}" --target ${target}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE log)
  if(failed)
    message(FATAL_ERROR "Could not build TensorFlow's protos:\n${log}")
  endif()
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  build_tensorflow_protos(sources)
  return()
endif()

if(NOT EXISTS "${protos_dir}/libclasses.a")
  message(NOTICE "Compiling TensorFlow's protos in ${protos_dir}; this takes a minute, once")
endif()
build_tensorflow_protos(all)

function(add_protos_target name)
  add_library(tensorflow_protos::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(tensorflow_protos::${name} INTERFACE "${protos_dir}" "${tf_prefix}/include")
  # The prefix's libraries need its C++ runtime, which is newer than the system's.
  target_link_libraries(tensorflow_protos::${name} INTERFACE ${ARGN} "${tf_prefix}/lib/libstdc++.so")
endfunction()

foreach(package IN ITEMS absl protobuf utf8_range)
  set(${package}_DIR "${tf_prefix}/lib/cmake/${package}")
endforeach()
find_package(protobuf CONFIG REQUIRED)
add_protos_target(libprotobuf "${protos_dir}/libclasses.a" protobuf::libprotobuf)
add_protos_target(upb "${protos_dir}/libminitables.a" protobuf::libupb)
add_protos_target(absl absl::flat_hash_map)
