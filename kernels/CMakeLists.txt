file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cl)
hailstone_embed(hailstone_kernels KernelSource FILES ${kernels})
