# The target cosen_python leaves an importable package in python/cosen of the build folder: the
# extension and its stub, beside links to the Python sources.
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
target_link_libraries(_core PRIVATE cosen::cosen)
# It shares a process with PyTorch and ONNX, so it exports no symbol that theirs could meet.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

nanobind_add_stub(cosen_python MODULE _core PYTHON_PATH ${package} OUTPUT ${package}/_core.pyi
  DEPENDS _core)

install(TARGETS _core LIBRARY DESTINATION cosen COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi DESTINATION cosen COMPONENT python EXCLUDE_FROM_ALL)
