hailstone_library(hailstone_os FOLDERS . LINK hailstone_common Threads::Threads ${CMAKE_DL_LIBS})
