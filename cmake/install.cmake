# What `cmake --install` puts down, and the .deb that CPack makes of the programs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS graphinfo graphinfo-server graphinfo-worker COMPONENT programs)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  install(FILES ${RUNTIME_${library}} DESTINATION lib/graphinfo RENAME ${library}
    COMPONENT programs)
endforeach()

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/graphinfo)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/graphinfo)

# graphinfo::NAME links PUBLIC. PARTS are the other targets that those need.
function(graphinfo_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PARTS" ${ARGN})
  add_library(${name} INTERFACE)
  add_library(graphinfo::${name} ALIAS ${name})
  target_link_libraries(${name} INTERFACE ${arg_PUBLIC})
  target_compile_features(${name} INTERFACE cxx_std_23)
  install(TARGETS ${name} ${arg_PUBLIC} ${arg_PARTS} EXPORT ${name}
    COMPONENT libraries ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/graphinfo
    INCLUDES DESTINATION ${headers})
  install(EXPORT ${name} NAMESPACE graphinfo:: DESTINATION ${config}
    COMPONENT libraries)
endfunction()

get_directory_property(core_folders DIRECTORY core BUILDSYSTEM_TARGETS)
graphinfo_library(core PUBLIC ${core_folders})
graphinfo_library(client PUBLIC client_cpp
  PARTS messages proto server_datasets server_methods server_system stubs)

install(DIRECTORY core proto ${PROJECT_BINARY_DIR}/generated/graphinfo
  DESTINATION ${headers} COMPONENT libraries
  FILES_MATCHING PATTERN *.h PATTERN *.proto)
install(FILES client/cpp/client.h client/cpp/job_client.h
  DESTINATION ${headers}/client/cpp COMPONENT libraries)
set(version_file ${PROJECT_BINARY_DIR}/graphinfo-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES cmake/graphinfo-config.cmake ${version_file}
  DESTINATION ${config} COMPONENT libraries)

install(FILES deploy/graphinfo.service DESTINATION /lib/systemd/system
  COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/debian/default DESTINATION /etc/default RENAME graphinfo
  COMPONENT service EXCLUDE_FROM_ALL)

file(STRINGS deploy/packages.txt needed REGEX "^run ")
list(TRANSFORM needed REPLACE "^run " "")
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", passwd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL programs service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_PACKAGE_CONTACT "The graphinfo project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Measures information with graphs")
set(CPACK_PACKAGE_DESCRIPTION
  "A gRPC service and a command line for entropy, divergence, graphons and GCNs.")
set(CPACK_STRIP_FILES ON)
if(PROJECT_IS_TOP_LEVEL)
  include(CPack)
endif()
