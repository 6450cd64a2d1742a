# For building without root; docs/operations.md has the commands. gRPC and Eigen
# are at Debian 12's versions, which the tests run on.
name: graphinfo
channels: [conda-forge, nodefaults]
dependencies:
  - cli11=2
  - cmake>=4.4
  - cpp-httplib=0.18
  - eigen=3.4
  - gmock
  - gxx_linux-64=16
  - libboost-headers=1
  - libgrpc=1.51
  - libhwy=1
  - libopenblas=0.3.*=*openmp*
  - ninja
  - openblas=0.3
  - pkg-config
  - prometheus-cpp=1
  - pugixml=1
  - spdlog=1
  - sqlitecpp=3
  - tbb-devel
  - zlib
