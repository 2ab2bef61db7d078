cosen_room(core PUBLIC fmt::fmt Eigen3::Eigen OpenMP::OpenMP_CXX PRIVATE PkgConfig::glib)
target_include_directories(cosen_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_features(cosen_core PUBLIC cxx_std_23)
target_compile_definitions(cosen_core PUBLIC COSEN_VERSION="${PROJECT_VERSION}")

cosen_room(data USES core
  PRIVATE PkgConfig::vips PNG::PNG PkgConfig::turbojpeg PkgConfig::xxhash PkgConfig::zip ZLIB::ZLIB
          PkgConfig::glib)

cosen_room(costs USES core PRIVATE lbfgs Boost::boost PkgConfig::glib)

cosen_room(nn USES core)

cosen_room(engine USES nn PRIVATE dnnl PkgConfig::highway)
# The kernels keep vectors in arrays, which vectors of no fixed size forbid; Arm uses NEON.
target_compile_definitions(cosen_engine PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# Highway includes these again for each vector width.
set_source_files_properties(engine/cpu/vector_math.cpp engine/cpu/winograd_planes.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

cosen_room(model USES data costs engine
  PRIVATE nlohmann_json::nlohmann_json CURL::libcurl PkgConfig::glib PkgConfig::xxhash ONNX::onnx_proto
          protobuf::libprotobuf)

cosen_room(train USES model PRIVATE PkgConfig::xxhash)
if(COSEN_MPI)
  target_link_libraries(cosen_train PRIVATE MPI::MPI_CXX)
  target_compile_definitions(cosen_train PRIVATE COSEN_WITH_MPI)
endif()

cosen_room(report USES core PRIVATE nlohmann_json::nlohmann_json PkgConfig::glib)
cosen_embed(cosen_report report/html/templates report/html/templates.h report_templates)

cosen_room(api USES train report)

add_library(cosen::cosen ALIAS cosen_api)
