# The target cosen_python leaves an importable package in python/cosen of the build folder: the
# extension, its stub and the types of its keywords, beside links to the Python sources.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/cosen)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cosen/*.py cosen/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NB_DOMAIN cosen NB_SUPPRESS_WARNINGS PROTECT_STACK ${sources})
target_compile_options(nanobind-static-ps PRIVATE -Wno-shadow)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(_core PRIVATE cosen_commands)
# It shares a process with PyTorch and ONNX, so it exports no symbol that theirs could meet.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

nanobind_add_stub(cosen_stub MODULE _core PYTHON_PATH ${package} OUTPUT ${package}/_core.pyi
  DEPENDS _core)
add_custom_command(OUTPUT ${package}/options.py DEPENDS _core write_options.py VERBATIM
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_options.py WORKING_DIRECTORY ${package})
add_custom_target(cosen_python ALL DEPENDS ${package}/options.py)
add_dependencies(cosen_python cosen_stub)

install(TARGETS _core LIBRARY DESTINATION cosen COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi ${package}/options.py
  DESTINATION cosen COMPONENT python EXCLUDE_FROM_ALL)
