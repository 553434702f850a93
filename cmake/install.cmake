# Installs the headers, the single headers, the C interface, the command, and the files that find_package and pkg-config read.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(single_include "${PROJECT_BINARY_DIR}/single_include")
set(single_headers tfgraph_lite_core.hpp tfgraph_lite.hpp tfgraph_lite_onnx.hpp)
list(TRANSFORM single_headers PREPEND "${single_include}/")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.[hi]pp")
add_custom_command(
  OUTPUT ${single_headers}
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT_DIR=${single_include}" -P "${PROJECT_SOURCE_DIR}/tools/amalgamate.cmake"
  DEPENDS ${headers} "${PROJECT_SOURCE_DIR}/tools/amalgamate.cmake"
  VERBATIM)
add_custom_target(tfgraph_lite_single_headers ALL DEPENDS ${single_headers})

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
install(FILES ${single_headers} "${PROJECT_SOURCE_DIR}/bindings/c/tfgraph_lite.h" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/bindings/c/tfgraph_lite.cpp" DESTINATION "${CMAKE_INSTALL_DATADIR}/tfgraph_lite")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tfgraph_lite")
if(TFGRAPH_LITE_COMMAND)
  install(TARGETS tfgraph)
endif()

set(config_dir "${CMAKE_INSTALL_DATADIR}/cmake/tfgraph_lite")
set(config_file "${PROJECT_BINARY_DIR}/package/tfgraph_lite-config.cmake")
set(version_file "${PROJECT_BINARY_DIR}/tfgraph_lite-config-version.cmake")
install(TARGETS tfgraph_lite EXPORT tfgraph_lite INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT tfgraph_lite NAMESPACE tfgraph_lite:: FILE tfgraph_lite-targets.cmake DESTINATION "${config_dir}")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/tfgraph_lite-config.cmake.in" "${config_file}"
                              INSTALL_DESTINATION "${config_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES "${config_file}" "${version_file}" "${CMAKE_CURRENT_LIST_DIR}/pieces.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/c_interface.cmake" DESTINATION "${config_dir}")

# The .pc file finds the headers relative to itself, so that a package can be unpacked anywhere.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(package IN ITEMS tfgraph_lite tfgraph_lite_c)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${package}.pc.in" ${package}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${package}.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VENDOR tfgraph_lite)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|[.]git|[.][a-z_]*cache)/")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
