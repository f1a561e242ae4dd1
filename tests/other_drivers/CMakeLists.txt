add_library(program_recorder MODULE recorder.cc ../failing_device/driver/disguises.cc)
target_link_libraries(program_recorder PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(program_recorder PRIVATE CL_TARGET_OPENCL_VERSION=120)
hailstone_defaults(program_recorder)
