# cosen_embed(TARGET FOLDER HEADER FUNCTION)
#
# Compiles the text files of FOLDER into TARGET. FUNCTION, which HEADER declares in namespace cosen,
# returns their contents by file name. The build runs this same file as a script to write its source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(cosen_embed target folder header function)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    add_custom_command(OUTPUT ${source} DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
      COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" -Dheader=${header} -Dfunction=${function}
              -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    target_sources(${target} PRIVATE ${source})
  endfunction()
  return()
endif()

foreach(file IN LISTS files)
  file(READ ${file} content)
  cmake_path(GET file FILENAME name)
  string(APPEND rows "    {\"${name}\", R\"embedded(${content})embedded\"},\n")
endforeach()
file(WRITE ${source} "#include \"${header}\"

std::map<std::string, std::string> cosen::${function}() {
  return {\n${rows}  };
}
")
