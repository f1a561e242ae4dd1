# Benchmarks of the coordinator, not tests: the docs give their figures.
foreach(name census_fleet fleet_load ledger_scale stage_times years_load)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE hailstone_model hailstone_grpc_server)
  hailstone_defaults(${name})
endforeach()
