# That this links proves that a worker needs no coordinator, so name no other library here.
hailstone_test(worker_commands_test LINK hailstone_worker_commands)
# Nor may it come in by another library's list, even unused.
target_link_options(worker_commands_test PRIVATE LINKER:--no-as-needed)
