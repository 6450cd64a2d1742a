# Built only by ./dev fuzz, which links the fuzzer's main().
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz_readers.cc)
target_link_libraries(fuzz_readers PRIVATE client_io)
