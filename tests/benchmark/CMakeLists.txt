hailstone_test(benchmark_test LINK hailstone_benchmark_runner)

# Oclgrind exits with 0 whatever it finds, so the script requires its log to be empty.
add_test(NAME benchmark_oclgrind
  COMMAND ${PROJECT_SOURCE_DIR}/tests/support/under_oclgrind.sh $<TARGET_FILE:benchmark_test>)
