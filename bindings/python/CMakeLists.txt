# The Python extension, and where a wheel puts it and the command. pyproject.toml drives this.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE tfgraph_lite::compiled)
tfgraph_lite_warn(_native)
tfgraph_lite_batch(_native 1)

install(TARGETS _native LIBRARY DESTINATION tfgraph_lite)
if(TFGRAPH_LITE_COMMAND)
  install(TARGETS tfgraph RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
endif()
