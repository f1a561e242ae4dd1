find_package(GTest CONFIG REQUIRED)

hailstone_library(hailstone_test_support FOLDERS support LINK hailstone_os GTest::gmock)

# hailstone_test(NAME LINK library...) makes one test program of the current folder's .cc files.
function(hailstone_test name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} hailstone_test_support GTest::gmock_main)
  hailstone_defaults(${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
