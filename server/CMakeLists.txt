file(GLOB migrations CONFIGURE_DEPENDS ledger/migrations/*.sql)
hailstone_embed(hailstone_migrations MigrationSource FILES ${migrations})

# The coordinator's logic, which knows no gRPC.
hailstone_library(hailstone_server
  FOLDERS . ledger scheduling trust collatz benchmark
  LINK hailstone_migrations hailstone_os SQLite::SQLite3 OpenSSL::Crypto spdlog::spdlog)

hailstone_library(hailstone_grpc_server
  FOLDERS grpc
  LINK hailstone_server hailstone_rpc gRPC::grpc++_reflection)
