# A library, so that the Python package can hold the command and read its flags.
add_library(cosen_commands STATIC commands.cpp flags.cpp interruption.cpp keywords.cpp)
target_include_directories(cosen_commands PUBLIC .)
target_link_libraries(cosen_commands PUBLIC cosen::cosen PRIVATE CLI11::CLI11 PkgConfig::glib)
# It only parses arguments, and CLI11 takes a minute to optimise.
target_compile_options(cosen_commands PRIVATE -O0)

add_executable(cosen_cli main.cpp)
set_target_properties(cosen_cli PROPERTIES OUTPUT_NAME cosen)
target_link_libraries(cosen_cli PRIVATE cosen_commands)
