hailstone_test(cli_test LINK hailstone_cli)
