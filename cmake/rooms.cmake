# cosen_room(FOLDER [USES room...] [PUBLIC library...] [PRIVATE library...])
#
# Makes the sources of src/FOLDER the library cosen_FOLDER. A room links only the rooms above it.
function(cosen_room folder)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "USES;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(TRANSFORM room_USES PREPEND cosen_)
  add_library(cosen_${folder} STATIC ${sources})
  target_link_libraries(cosen_${folder} PUBLIC ${room_USES} ${room_PUBLIC} PRIVATE ${room_PRIVATE})
endfunction()
