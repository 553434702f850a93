# A callback with the wrong parameters is a compile error. Mistake 0 is none.

foreach(mistake RANGE 2)
  add_test(NAME callback_mistake_${mistake}
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only -DMISTAKE=${mistake}
                   "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/callback.cpp")
endforeach()
set_tests_properties(callback_mistake_1 callback_mistake_2 PROPERTIES WILL_FAIL ON)
