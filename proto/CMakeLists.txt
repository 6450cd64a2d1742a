set(out ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  graphinfo/v1/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc"
  OUTPUT_VARIABLE messages)
list(TRANSFORM messages REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
set(stubs ${out}/graphinfo/v1/datasets.grpc.pb.cc
          ${out}/graphinfo/v1/jobs.grpc.pb.cc)
list(TRANSFORM stubs REPLACE "cc$" "h" OUTPUT_VARIABLE stub_headers)

add_custom_command(
  OUTPUT ${messages} ${headers} ${stubs} ${stub_headers} ${out}/schema.inc
  # The descriptor set keeps the comments, which generated code drops.
  COMMAND protobuf::protoc -I . --cpp_out ${out} --include_source_info
          --descriptor_set_out ${out}/schema.binpb ${protos}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${out}/schema.binpb -DOUTPUT=${out}/schema.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMAND protobuf::protoc -I . --grpc_out ${out}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
          graphinfo/v1/datasets.proto graphinfo/v1/jobs.proto
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(messages STATIC ${messages})
target_include_directories(messages SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(messages PUBLIC protobuf::libprotobuf)
graphinfo_use_precompiled(messages)

add_library(stubs STATIC ${stubs})
target_link_libraries(stubs PUBLIC messages gRPC::grpc++)

# An object, so that it registers itself for reflection in whatever links it.
add_library(health INTERFACE)
if(GRPC_PROTO_DIR)
  set(health ${out}/grpc/health/v1/health.pb.cc)
  add_custom_command(OUTPUT ${health}
    COMMAND protobuf::protoc -I ${GRPC_PROTO_DIR} --cpp_out ${out}
            grpc/health/v1/health.proto)
  add_library(health_messages OBJECT ${health})
  target_link_libraries(health_messages PRIVATE messages)
  target_link_libraries(health INTERFACE $<TARGET_OBJECTS:health_messages>)
  add_dependencies(health health_messages)
endif()

graphinfo_folder(proto
  SOURCES arrays.cc csv.cc fields.cc jobs.cc parsing.cc schema.cc
  PUBLIC absl::flat_hash_map absl::str_format core_base messages)
set_source_files_properties(schema.cc PROPERTIES
  COMPILE_DEFINITIONS GRAPHINFO_VERSION="${PROJECT_VERSION}")
