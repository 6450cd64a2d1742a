# deploy/packages.txt names the Debian package of each.
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(Iconv REQUIRED)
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

# GCC's own C++ runtime, which may be newer than the system's. It is installed too.
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphinfo)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} RUNTIME_${library})
  file(CREATE_LINK ${RUNTIME_${library}}
    ${PROJECT_BINARY_DIR}/lib/graphinfo/${library} SYMBOLIC)
endforeach()
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/graphinfo)
# A path of the build's own would end in an empty entry, which has the loader
# take libraries from the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
