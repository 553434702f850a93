# Each NAME_fuzzer.cpp is a libFuzzer target, and becomes an optimised program of that name.
# NAME_libprotobuf.cpp, if there is one, is its uninstrumented link to libprotobuf; without that, the target is left out.
# all_fuzzers joins every target in one unoptimised unit, which compiles the library once; all_fuzzers_coverage is the
# same with line counters in place of the sanitizers. Both run the target that $TFGRAPH_FUZZ_TARGET names.
# With TFGRAPH_LITE_COMPILED among the flags, TFGRAPH_LITE_FUZZ_LIBRARY is the compiled library to link.

include("${PROJECT_SOURCE_DIR}/cmake/tensorflow_protos.cmake")

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-gline-tables-only)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include_directories("${PROJECT_SOURCE_DIR}/tests")

add_library(mutator OBJECT support/mutator.cpp)
tfgraph_lite_configure(mutator)
target_compile_options(mutator PRIVATE -O1)

function(add_fuzzer name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;LIBRARIES")
  add_executable(${name} ${source})
  tfgraph_lite_configure(${name})
  target_compile_options(${name} PRIVATE ${arg_FLAGS}
                                         "-fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/support/unguided.txt")
  target_link_options(${name} PRIVATE ${arg_FLAGS})
  target_link_libraries(${name} PRIVATE mutator ${arg_LIBRARIES} ${TFGRAPH_LITE_FUZZ_LIBRARY})
endfunction()

file(GLOB names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_fuzzer.cpp)
list(TRANSFORM names REPLACE "_fuzzer[.]cpp$" "")
foreach(name IN LISTS names)
  set(peer "")
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}_libprotobuf.cpp")
    if(NOT TARGET tensorflow_protos::libprotobuf)
      message(NOTICE "Skipping the fuzz target ${name}, which needs libprotobuf")
      continue()
    endif()
    set(peer ${name}_libprotobuf)
    add_library(${peer} STATIC ${peer}.cpp)
    tfgraph_lite_configure(${peer})
    target_compile_definitions(${peer} PRIVATE NDEBUG)
    target_link_libraries(${peer} PRIVATE tensorflow_protos::libprotobuf)
  endif()
  add_fuzzer(${name}_fuzzer ${name}_fuzzer.cpp FLAGS -O1 ${sanitizers} LIBRARIES ${peer})

  list(APPEND peers ${peer})
  string(APPEND built "${name}\n")
  string(APPEND includes "#define LLVMFuzzerTestOneInput fuzz_${name}\n"
                         "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${name}_fuzzer.cpp\"\n#undef LLVMFuzzerTestOneInput\n")
  string(APPEND dispatch "  if (target == \"${name}\") return fuzz_${name}(data, size);\n")
endforeach()

file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/targets.txt" "${built}")
configure_file(support/all_fuzzers.cpp.in all_fuzzers.cpp @ONLY)
add_fuzzer(all_fuzzers all_fuzzers.cpp FLAGS ${sanitizers} LIBRARIES ${peers})
add_fuzzer(all_fuzzers_coverage all_fuzzers.cpp
           FLAGS -fsanitize=fuzzer -fprofile-instr-generate -fcoverage-mapping LIBRARIES ${peers})
