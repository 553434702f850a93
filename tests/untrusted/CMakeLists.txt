# The tests under a memory cap. Sanitizers and emulators need far more address space than the caps allow.

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize|-m32")
  add_test_program(memory_cap_tests 1 memory_cap.cpp)
  target_compile_options(memory_cap_tests PRIVATE -O1)
  add_test(NAME memory_cap COMMAND memory_cap_tests)
  set_tests_properties(memory_cap PROPERTIES TIMEOUT 300)
endif()
