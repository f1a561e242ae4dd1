# With HAILSTONE_FUZZ (and Clang) this is a libFuzzer program. Otherwise the same target runs as a
# test, on seeded inputs.
if(HAILSTONE_FUZZ)
  add_executable(hailstone_fuzzer fuzz_target.cc)
  target_link_libraries(hailstone_fuzzer PRIVATE hailstone_model)
  target_link_options(hailstone_fuzzer PRIVATE -fsanitize=fuzzer)
  hailstone_defaults(hailstone_fuzzer)
else()
  hailstone_test(fuzz_test LINK hailstone_model)
endif()
