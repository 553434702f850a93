# The C interface, from C and through Python's ctypes.

add_executable(c_tests interface.c)
tfgraph_lite_warn(c_tests)
target_link_libraries(c_tests PRIVATE tfgraph_lite::c)
set_target_properties(c_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME c COMMAND c_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

# Python cannot load a library that was built with a sanitizer.
find_program(python NAMES python3)
if(python AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  add_library(c_module MODULE "${PROJECT_SOURCE_DIR}/bindings/c/tfgraph_lite.cpp")
  tfgraph_lite_configure(c_module)
  add_test(NAME ctypes COMMAND "${python}" tests/c/through_ctypes.py $<TARGET_FILE:c_module>
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endif()
