# Built by `./dev bench`.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(bench)

function(graphinfo_timer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(bench ${name})
endfunction()

graphinfo_timer(time_kernels core_spatial TBB::tbb)
graphinfo_timer(time_service client_cpp tests_support)

# The peer gets every advantage, this CPU's instructions included.
set(NANOFLANN_DIR "" CACHE PATH "Folder of a newer nanoflann.hpp")
graphinfo_timer(time_nanoflann TBB::tbb)
target_include_directories(time_nanoflann SYSTEM BEFORE PRIVATE ${NANOFLANN_DIR})
target_compile_options(time_nanoflann PRIVATE -O3 -march=native -ffp-contract=fast)
