include(GNUInstallDirs)
set(documents share/doc/hailstone)

# install_completion(PROGRAM SHELL FOLDER NAME [option of install()...])
function(install_completion program shell folder name)
  set(script ${PROJECT_BINARY_DIR}/${program}.${shell})
  install(CODE "execute_process(COMMAND $<TARGET_FILE:${program}> completion ${shell}
                                OUTPUT_FILE ${script} COMMAND_ERROR_IS_FATAL ANY)" ${ARGN})
  install(FILES ${script} DESTINATION share/${folder} RENAME ${name} ${ARGN})
endfunction()

# install_program(PROGRAM [option of install()...]) installs it with what a worker's machine needs.
function(install_program program)
  install(TARGETS ${program} RUNTIME ${ARGN})
  install_completion(${program} bash bash-completion/completions hailstone ${ARGN})
  install_completion(${program} zsh zsh/vendor-completions _hailstone ${ARGN})
  install_completion(${program} fish fish/vendor_completions.d hailstone.fish ${ARGN})
  install(FILES deploy/systemd/hailstone-worker.service DESTINATION lib/systemd/system ${ARGN})
  install(FILES deploy/systemd-user/hailstone-worker.service DESTINATION lib/systemd/user ${ARGN})
  install(FILES README.md LICENSE DESTINATION ${documents} ${ARGN})
  install(DIRECTORY docs deploy DESTINATION ${documents} ${ARGN})
  # These are compiled into the program.
  foreach(package libcli11-dev libcsv-dev libjs-chart.js libvkfft-dev nlohmann-json3-dev)
    install(FILES ${DEBIAN_ROOT}/usr/share/doc/${package}/copyright
            DESTINATION ${documents}/licenses RENAME ${package} OPTIONAL ${ARGN})
  endforeach()
endfunction()

install_program(hailstone)
install(FILES deploy/systemd/hailstone-coordinator.service DESTINATION lib/systemd/system)
install(DIRECTORY examples data DESTINATION ${documents} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY proto DESTINATION ${documents} FILES_MATCHING PATTERN *.proto)

install_program(hailstone_worker_only COMPONENT worker EXCLUDE_FROM_ALL)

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
