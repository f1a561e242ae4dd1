# The process tests preload it; here it is linked ahead of the OpenCL loader, to the same effect.
add_library(failing_driver SHARED driver/breakdowns.cc driver/disguises.cc
                                  driver/failing_driver.cc driver/nvml.cc)
target_link_libraries(failing_driver PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(failing_driver PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(failing_driver PRIVATE CL_TARGET_OPENCL_VERSION=120)
hailstone_defaults(failing_driver)

hailstone_test(failing_device_test
  LINK failing_driver hailstone_collatz_runner hailstone_benchmark_runner)
