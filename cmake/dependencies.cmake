# deploy/packages.txt names the Debian package of each.
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::HTTPLIB)
endif()
find_path(BOOST_INCLUDE_DIR boost/math/special_functions.hpp REQUIRED)
# Without it, reflection lists the health service but cannot describe it.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto
  PATH_SUFFIXES share/grpc-proto)
# The one build that both has locks and starts no threads until it is asked to.
find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h
  PATH_SUFFIXES openblas-openmp openblas REQUIRED)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
