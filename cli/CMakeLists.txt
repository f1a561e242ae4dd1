# All of the program but main(), so that tests can link it.
hailstone_library(hailstone_cli
  FOLDERS . commands
  LINK hailstone_worker hailstone_grpc_server hailstone_monitoring hailstone_rpc CLI11::CLI11
       tomlplusplus::tomlplusplus)
# It declares what the other command files define.
set_source_files_properties(commands/table.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(hailstone main/main.cc)
target_link_libraries(hailstone PRIVATE hailstone_cli)
hailstone_defaults(hailstone)
set_target_properties(hailstone PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
