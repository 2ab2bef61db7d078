# A project of its own, which builds against an installed cosen. See docs/install.md.
cmake_minimum_required(VERSION 4.4)
project(classify LANGUAGES CXX)

find_package(cosen 0.1 REQUIRED)

add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE cosen::cosen)
