# Built only by ./dev fuzz, which links the fuzzer's main().
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz_readers.cc)
target_link_libraries(fuzz_readers PRIVATE client_io)

add_executable(fuzz_requests fuzz_requests.cc)
target_link_libraries(fuzz_requests PRIVATE server_methods)
set_target_properties(fuzz_requests PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${GRAPHINFO_TESTS}>>
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(tsan_hooks OBJECT EXCLUDE_FROM_ALL tsan_hooks.cc)
target_link_libraries(tsan_hooks PRIVATE gRPC::grpc++)
if(GRAPHINFO_SANITIZE STREQUAL thread)
  target_link_libraries(graphinfo-server PRIVATE tsan_hooks)
endif()
