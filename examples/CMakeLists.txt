if(TFGRAPH_LITE_TESTS)
  file(GLOB examples CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS examples)
    cmake_path(GET source STEM name)
    add_executable(${name}_example "${source}")
    tfgraph_lite_configure(${name}_example)
    target_link_libraries(${name}_example PRIVATE tfgraph_lite::compiled)
    set_target_properties(${name}_example PROPERTIES OUTPUT_NAME ${name})
  endforeach()
endif()

# Passes if the example NAME, given a bundled model in ARGUMENTS (a line of shell), prints a match of PATTERN.
function(add_example_test name arguments pattern)
  add_test(NAME ${name}_example COMMAND sh -c "\"$0\" ${arguments} && echo ok" $<TARGET_FILE:${name}_example>
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/models")
  set_tests_properties(${name}_example PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}.*ok\n$")
endfunction()

if(TFGRAPH_LITE_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_example_test(visitor "digits.pb" " 3 BiasAdd\n +7 Const\n +2 Conv2D\n")
  add_example_test(consumer_map "digits.pb" "^image:0 -> conv1/Conv2D\n.*\ndense/BiasAdd:0 -> scores\n")
  add_example_test(fold_scale "../../tests/data/scaled_conv.pbtxt '${CMAKE_CURRENT_BINARY_DIR}/folded.pbtxt' && cat '${CMAKE_CURRENT_BINARY_DIR}/folded.pbtxt'"
                   "^folded conv\n.*float_val: 6\n.*op: \"Identity\"")
  add_example_test(onnx_ops "| diff - ../../docs/onnx-ops.md" "^")
  add_example_test(pipe "< digits.pb" "^image = Placeholder\n.*\nscores = Softmax\n")
endif()
