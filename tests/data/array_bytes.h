/// IDX and NumPy files, written as their specifications say.
#pragma once

#include <zip.h>
#include <zlib.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cosen {

inline std::string idx(const std::vector<std::uint32_t>& shape, const std::string& bytes,
                       char type = 8) {
  std::string file{0, 0, type, static_cast<char>(shape.size())};
  for (const std::uint32_t length : shape) {
    for (const unsigned shift : {24, 16, 8, 0}) file += static_cast<char>(length >> shift);
  }
  return file + bytes;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& bytes,
                       const std::string& fortran = "False") {
  using namespace std::string_literals;
  std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return "\x93NUMPY\1\0\x76\0"s + header + '\n' + bytes;
}

inline std::filesystem::path write_gzipped(const std::filesystem::path& path,
                                           const std::string& bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return path;
}

inline std::filesystem::path write_npz(const std::filesystem::path& path,
                                       const std::map<std::string, std::string>& arrays) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [key, bytes] : arrays) {
    zip_file_add(archive, (key + ".npy").c_str(),
                 zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
  }
  zip_close(archive);
  return path;
}

}  // namespace cosen
