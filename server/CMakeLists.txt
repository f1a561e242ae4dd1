file(GLOB migrations CONFIGURE_DEPENDS ledger/migrations/*.sql)
hailstone_embed(hailstone_migrations MigrationSource FILES ${migrations})

# The coordinator's logic, which knows no gRPC.
hailstone_library(hailstone_server
  FOLDERS . ledger core campaigns fleet trust scheduling collatz benchmark status verify thin
  LINK hailstone_migrations hailstone_os SQLite::SQLite3 OpenSSL::Crypto spdlog::spdlog)

# The authority and its certificates, and the folder that holds them with the ledger.
hailstone_library(hailstone_data_folder
  FOLDERS keys data_folder
  LINK hailstone_server hailstone_rpc)

hailstone_library(hailstone_grpc_server
  FOLDERS grpc
  LINK hailstone_data_folder gRPC::grpc++_reflection)

# Writes the evidence for a search, and takes in what another ledger has written.
file(GLOB checker CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/checker/*.py)
hailstone_embed(hailstone_checker CheckerFile FILES ${checker})
list(TRANSFORM checker REPLACE ".*/" "")
list(JOIN checker "," checker)
set_source_files_properties(export/evidence_export.cc PROPERTIES
  COMPILE_DEFINITIONS HAILSTONE_CHECKER_FILES="${checker}")
hailstone_library(hailstone_evidence
  FOLDERS export import
  LINK hailstone_data_folder hailstone_checker nlohmann_json::nlohmann_json ${LIBCSV})
target_include_directories(hailstone_evidence SYSTEM PRIVATE ${LIBCSV_HEADERS})

# What people and programs read: the lists, the site and the metrics.
file(GLOB dashboard CONFIGURE_DEPENDS http/dashboard/*)
hailstone_embed(hailstone_dashboard DashboardFile FILES ${dashboard} ${CHART_JS})
hailstone_library(hailstone_monitoring
  FOLDERS lists http
  LINK hailstone_server hailstone_dashboard PkgConfig::MICROHTTPD PkgConfig::PROMETHEUS)
