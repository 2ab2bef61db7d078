# Everything that builds and tests cosen, without root. See docs/install.md.
name: cosen
channels: [conda-forge, nodefaults]
dependencies:
  - binutils
  - gxx>=16
  - cmake>=4.4
  - ninja
  - pkg-config
  - cli11
  - eigen
  - expat  # named by the pkg-config file of libvips
  - fmt
  - glib
  - gmock
  - libboost-devel
  - libcurl
  - libhwy
  - libjpeg-turbo
  - liblbfgs
  - libonnx
  - libpng
  - libprotobuf
  - libvips
  - libzip
  - nlohmann_json
  - onednn=*=omp_*
  - openmpi
  - rapidcheck
  - xxhash
  - zlib
