cmake_minimum_required(VERSION 3.25)
project(Hailstone VERSION 1.0.0 LANGUAGES C CXX)

option(HAILSTONE_TESTS "Build the tests" OFF)
option(HAILSTONE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)

foreach(part proto common os rpc kernels worker server cli)
  add_subdirectory(${part})
endforeach()

if(HAILSTONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
