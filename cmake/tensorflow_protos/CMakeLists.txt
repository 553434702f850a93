# Compiles TensorFlow's .proto files for libprotobuf and upb. ../tensorflow_protos.cmake builds this in the user's cache.

cmake_minimum_required(VERSION 3.21)
project(tensorflow_protos LANGUAGES C CXX)
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
  message(FATAL_ERROR "The peers would be compiled without optimisation")
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

file(GLOB proto_root "${TF_PREFIX}/lib/python3.[0-9][0-9]/site-packages/tensorflow/include")
include_directories(SYSTEM "${PROJECT_BINARY_DIR}" "${TF_PREFIX}/include")

# Sets RESULT to PROTO and every file of TensorFlow's that it imports, directly or not.
function(list_imports proto result)
  set(pending ${proto})
  while(pending)
    list(POP_FRONT pending proto)
    list(APPEND found ${proto})
    file(READ "${proto_root}/${proto}" text)
    string(REGEX MATCHALL "\nimport \"tensorflow/[^\"]+" imports "${text}")
    list(TRANSFORM imports REPLACE "\nimport \"" "")
    list(APPEND pending ${imports})
    list(REMOVE_ITEM pending ${found})
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Adds the library NAME, from the files ending in SUFFIX that protoc writes for PROTO when given the further flags.
function(add_proto_library name proto suffix)
  list_imports(${proto} protos)
  list(TRANSFORM protos REPLACE "[.]proto$" ${suffix} OUTPUT_VARIABLE sources)
  add_custom_command(
    OUTPUT ${sources}
    COMMAND "${TF_PREFIX}/bin/protoc" "-I${proto_root}" ${ARGN} ${protos}
    DEPENDS "${TF_PREFIX}/bin/protoc"
    VERBATIM)
  add_custom_target(${name}_sources DEPENDS ${sources})
  add_library(${name} STATIC ${sources})
  add_dependencies(${name} ${name}_sources)
  add_dependencies(sources ${name}_sources)
endfunction()

add_custom_target(sources)
add_proto_library(classes tensorflow/core/protobuf/saved_model.proto .pb.cc --cpp_out=.)
# Joined files parse protobuf's headers once. protoc gives three things one name in every file, so each renames them.
set(renames "#define PASTE(a, b) a##b\n#define RENAME(a, b) PASTE(a, b)\n")
foreach(name IN ITEMS schemas file_default_instances _static_init2_)
  string(APPEND renames "#define ${name} RENAME(${name}_, FILE_ID)\n")
endforeach()
set_target_properties(
  classes PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10 UNITY_BUILD_UNIQUE_ID FILE_ID
                     UNITY_BUILD_CODE_BEFORE_INCLUDE "${renames}")
add_proto_library(minitables tensorflow/core/framework/graph.proto .upb_minitable.c --upb_minitable_out=. --upb_out=.
                  "--plugin=${TF_PREFIX}/bin/protoc-gen-upb")
