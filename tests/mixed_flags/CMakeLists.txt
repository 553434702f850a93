# One program whose files are compiled with and without the fast paths, as firmware often is.

add_executable(mixed_flags_tests small.cpp plain.cpp)
tfgraph_lite_configure(mixed_flags_tests)
target_link_libraries(mixed_flags_tests PRIVATE test_main)
set_source_files_properties(small.cpp PROPERTIES COMPILE_OPTIONS -Os)
add_test(NAME mixed_flags COMMAND mixed_flags_tests)
