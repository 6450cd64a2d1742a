# find_package(graphinfo) gives graphinfo::core and graphinfo::client. With
# COMPONENTS core, it gives the first alone and needs no gRPC.
include(CMakeFindDependencyMacro)
find_dependency(absl CONFIG)
find_dependency(hwy CONFIG)
find_dependency(TBB CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/core.cmake)

if(NOT "${graphinfo_FIND_COMPONENTS}" STREQUAL "core")
  enable_language(C)  # gRPC's dependencies are found with it.
  find_dependency(OpenSSL)
  find_dependency(Protobuf)
  find_dependency(gRPC CONFIG)
  include(${CMAKE_CURRENT_LIST_DIR}/client.cmake)
endif()
