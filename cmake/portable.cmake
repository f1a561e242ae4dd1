# The toolchain file of the portable build, whose folders scripts/portable.sh fills. Nothing is
# looked for outside them, so the program takes nothing from the system that builds it.
set(tools ${CMAKE_CURRENT_LIST_DIR}/../build/portable/tools/bin)
set(libraries ${CMAKE_CURRENT_LIST_DIR}/../build/portable/libraries)
set(DEBIAN_ROOT ${CMAKE_CURRENT_LIST_DIR}/../build/portable/debian)
foreach(folder tools libraries DEBIAN_ROOT)
  cmake_path(NORMAL_PATH ${folder})
endforeach()

set(CMAKE_C_COMPILER ${tools}/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${tools}/x86_64-conda-linux-gnu-g++)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${libraries}/lib -Wl,-rpath,${libraries}/lib -Wl,--as-needed")

set(CMAKE_PREFIX_PATH ${libraries} ${DEBIAN_ROOT}/usr)
set(CMAKE_FIND_ROOT_PATH ${libraries} ${DEBIAN_ROOT})
set(CMAKE_LIBRARY_PATH /usr/lib/x86_64-linux-gnu)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(PKG_CONFIG_EXECUTABLE ${tools}/pkgconf CACHE FILEPATH "")
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/lib/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${libraries})
