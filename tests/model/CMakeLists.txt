# Stand-ins for devices and workers, honest or not, which drive the real coordinator.
hailstone_library(hailstone_model
  FOLDERS .
  LINK hailstone_server hailstone_collatz_runner hailstone_leasing hailstone_test_support)
