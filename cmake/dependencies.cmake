# Every library that cosen stands on. `./run` installs the Debian packages that provide them.

# With the compiler of a conda environment, CMake would pair its libraries with the system's headers.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
if(DEFINED ENV{CONDA_PREFIX} AND compiler_folder STREQUAL "$ENV{CONDA_PREFIX}/bin")
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(Boost REQUIRED CONFIG)
find_package(CURL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
if(COSEN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
find_package(ONNX REQUIRED)
if(NOT TARGET protobuf::libprotobuf)  # A recent ONNX finds it, and an older one leaves that to us.
  find_package(Protobuf REQUIRED)
endif()
if(NOT TARGET ONNX::onnx_proto)  # Debian 12's has no namespace.
  add_library(ONNX::onnx_proto ALIAS onnx_proto)
endif()

pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

# For libraries without a usable package file. Debian's file for oneDNN asks for OpenCL's headers.
function(cosen_find_library name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

cosen_find_library(dnnl oneapi/dnnl/dnnl.hpp)
cosen_find_library(lbfgs lbfgs.h)
