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

# The extension holds nanobind and its hash map, so the wheel carries their licences. The map's opens its header.
set(find_licence "import importlib.metadata as m; print(next(f.locate() for f in m.files('nanobind') if f.name == 'LICENSE'))")
execute_process(COMMAND "${Python_EXECUTABLE}" -c "${find_licence}" OUTPUT_VARIABLE nanobind_licence
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(TO_CMAKE_PATH "${nanobind_licence}" nanobind_licence)
file(READ "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h" map_header)
string(REGEX MATCH "^[^#]*" map_licence "${map_header}")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/LICENSE.robin_map" "${map_licence}")
install(FILES "${nanobind_licence}" "${CMAKE_CURRENT_BINARY_DIR}/LICENSE.robin_map"
        DESTINATION "${SKBUILD_METADATA_DIR}/licenses/nanobind")

if(TFGRAPH_LITE_COMMAND)
  install(TARGETS tfgraph RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
endif()
