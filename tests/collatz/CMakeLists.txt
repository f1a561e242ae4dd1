hailstone_test(collatz_test LINK hailstone_collatz_runner)
set_source_files_properties(oracle.cc PROPERTIES COMPILE_OPTIONS -O2)

add_test(NAME collatz_oclgrind
  COMMAND ${PROJECT_SOURCE_DIR}/tests/support/under_oclgrind.sh $<TARGET_FILE:collatz_test>)
# Oclgrind cannot run the intrinsics that its own optimiser and inliner would bring in.
set_tests_properties(collatz_oclgrind PROPERTIES
  ENVIRONMENT "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -DINLINE=static")
