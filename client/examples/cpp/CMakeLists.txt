# A project of its own, on an installed graphinfo.
cmake_minimum_required(VERSION 4.4)
project(graphinfo_examples LANGUAGES CXX)

find_package(graphinfo 0.1 REQUIRED)

add_executable(entropy entropy.cc)
target_link_libraries(entropy PRIVATE graphinfo::client)

add_executable(tree tree.cc)
target_link_libraries(tree PRIVATE graphinfo::core)
