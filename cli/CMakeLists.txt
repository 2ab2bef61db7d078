add_executable(cosen_cli main.cpp flags.cpp interruption.cpp)
set_target_properties(cosen_cli PROPERTIES OUTPUT_NAME cosen)
target_link_libraries(cosen_cli PRIVATE cosen::cosen CLI11::CLI11 PkgConfig::glib)
# It only parses arguments, and CLI11 takes a minute to optimise.
target_compile_options(cosen_cli PRIVATE -O0)
