# What `cmake --install` and the Debian package hold: the program, and for other programs one shared
# library whose headers include nothing but the standard library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_directory_property(objects DIRECTORY src BUILDSYSTEM_TARGETS)
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(cosen_library SHARED ${objects})
target_link_libraries(cosen_library PRIVATE cosen_api)
target_compile_features(cosen_library INTERFACE cxx_std_23)
target_link_options(cosen_library PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map>)
set_target_properties(cosen_library PROPERTIES
  OUTPUT_NAME cosen
  EXPORT_NAME cosen
  LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Dependencies outside the system's folders, as in a conda environment, are still found afterwards.
set_target_properties(cosen_library cosen_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS cosen_cli)
install(TARGETS cosen_library EXPORT cosen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/cosen TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cosen)
install(EXPORT cosen NAMESPACE cosen:: FILE cosenConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(cosenConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cosenConfigVersion.cmake DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cosen authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "image classifiers for data with rare classes")
set(CPACK_PACKAGE_DESCRIPTION "The cosen program, and its C++ library with headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)  # to download pretrained weights
if(COSEN_MPI)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)  # for mpirun
endif()
include(CPack)
