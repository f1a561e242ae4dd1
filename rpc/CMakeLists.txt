hailstone_library(hailstone_rpc FOLDERS . LINK hailstone_stubs hailstone_os spdlog::spdlog)
