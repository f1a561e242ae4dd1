# Benchmarks of the coordinator, not tests: docs/architecture.md says how to run them.
foreach(name fleet_load ledger_scale)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE hailstone_model hailstone_grpc_server)
  hailstone_defaults(${name})
endforeach()
