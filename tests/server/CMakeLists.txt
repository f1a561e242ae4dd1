hailstone_test(server_test LINK hailstone_model)
# The longest suite starts first, so that the others run beside it.
set_tests_properties(server_test PROPERTIES COST 1000)
