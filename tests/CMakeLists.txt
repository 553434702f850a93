# all_tests holds every tests/LAYER/*_test.cpp, and CTest runs it a layer at a time.
# LAYER_tests holds one layer's, and is built only on request.

find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support EXCLUDE REGEX "_test[.]cpp$")
add_library(test_main OBJECT main.cpp ${support})
tfgraph_lite_configure(test_main)
target_include_directories(test_main PUBLIC .)
target_compile_definitions(test_main PUBLIC "TFGRAPH_TEST_DATA=\"${CMAKE_CURRENT_SOURCE_DIR}/data\"")
target_link_libraries(test_main PUBLIC tfgraph_lite::compiled doctest::doctest Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
if(TFGRAPH_LITE_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(test_main PUBLIC "TFGRAPH_COMMAND=\"$<TARGET_FILE:tfgraph>\"")
else()
  list(FILTER sources EXCLUDE REGEX "^command/")
endif()

function(add_test_program name batches)
  add_executable(${name} ${ARGN})
  tfgraph_lite_configure(${name})
  tfgraph_lite_batch(${name} ${batches})
  target_link_libraries(${name} PRIVATE test_main)
endfunction()

add_test_program(all_tests 2 ${sources})

list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE layers)
list(REMOVE_DUPLICATES layers)
foreach(layer IN LISTS layers)
  file(GLOB layer_sources ${layer}/*_test.cpp)
  add_test_program(${layer}_tests 1 ${layer_sources})
  set_target_properties(${layer}_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  add_test(NAME ${layer} COMMAND all_tests "--source-file=*tests/${layer}/*")
  set_tests_properties(${layer} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 [|]")
endforeach()

if(TARGET command_tests)
  add_dependencies(command_tests tfgraph)
endif()

add_subdirectory(c)
add_subdirectory(compile_errors)
add_subdirectory(mixed_flags)
add_subdirectory(untrusted)
