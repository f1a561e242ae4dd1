include(GNUInstallDirs)
set(documents share/doc/hailstone)

# The archive keeps its libraries in lib/hailstone. An old-style RPATH also serves their own needs.
set_target_properties(hailstone PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/hailstone")
target_link_options(hailstone PRIVATE LINKER:--disable-new-dtags)
install(TARGETS hailstone)

install(FILES README.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs deploy examples data DESTINATION ${documents} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY proto DESTINATION ${documents} FILES_MATCHING PATTERN *.proto)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system)
# These are compiled into the program.
foreach(package libcli11-dev libjs-chart.js libvkfft-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${documents}/licenses
          RENAME ${package} OPTIONAL)
endforeach()

function(install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND $<TARGET_FILE:hailstone> completion ${shell}
                                OUTPUT_FILE ${script} COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION share/${folder} RENAME ${name})
endfunction()
install_completion(bash bash-completion/completions hailstone)
install_completion(zsh zsh/vendor-completions _hailstone)
install_completion(fish fish/vendor_completions.d hailstone.fish)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME hailstone)
set(CPACK_PACKAGE_CONTACT "The Hailstone authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "search for Collatz delay records on one GPU or a fleet")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The coordinator, the worker and the operator's commands.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/postinst)
include(CPack)
