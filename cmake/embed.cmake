# hailstone_embed(TARGET FUNCTION FILES file...) makes a library that defines
#   std::string_view hailstone::FUNCTION(std::string_view name)
# which gives a file's bytes, or nothing for an unknown name. A file under the current source
# folder is named by its path from there, any other by its last component.
function(hailstone_embed target function)
  cmake_parse_arguments(ARG "" "" "FILES" ${ARGN})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}
            "-DFILES=${ARG_FILES}" -DOUTPUT=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARG_FILES} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_library(${target} STATIC ${source})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(text "#include <string_view>\nnamespace hailstone {\n")
  string(APPEND text "std::string_view ${FUNCTION}(std::string_view name) {\n")
  foreach(path IN LISTS FILES)
    file(RELATIVE_PATH name ${ROOT} ${path})
    string(FIND "${name}" "../" outside)
    if(outside EQUAL 0)
      get_filename_component(name ${path} NAME)
    endif()
    file(READ ${path} bytes HEX)
    string(LENGTH "${bytes}" digits)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND text "  if (name == \"${name}\") return {\"${bytes}\", ${digits} / 2};\n")
  endforeach()
  file(WRITE ${OUTPUT} "${text}  return {};\n}\n}\n")
endif()
