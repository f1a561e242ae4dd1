hailstone_library(hailstone_opencl
  FOLDERS opencl
  LINK hailstone_os hailstone_kernels OpenCL::OpenCL OpenSSL::Crypto spdlog::spdlog)
target_compile_definitions(hailstone_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)

hailstone_library(hailstone_leasing FOLDERS leasing LINK hailstone_common spdlog::spdlog)

hailstone_library(hailstone_collatz_runner
  FOLDERS collatz collatz/join
  LINK hailstone_opencl hailstone_leasing)

hailstone_library(hailstone_benchmark_runner FOLDERS benchmark LINK hailstone_opencl)
target_include_directories(hailstone_benchmark_runner SYSTEM PRIVATE ${VKFFT_HEADERS})

hailstone_library(hailstone_worker
  FOLDERS . devices
  LINK hailstone_collatz_runner hailstone_benchmark_runner)
