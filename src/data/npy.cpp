#include "data/npy.h"

#include <zip.h>

#include <cstdint>
#include <sstream>
#include <string_view>

#include "core/fail.h"
#include "core/files.h"
#include "data/naming.h"
#include "data/pattern.h"

namespace cosen {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view extension = ".npy";

/// Reads a header such as `{'descr': '<f4', 'fortran_order': False, 'shape': (60, 28, 28), }`.
Array parse_header(const std::string& name, const std::string& header) {
  const auto field = [&](const std::string& key, const std::string& value) {
    return Pattern(fmt::format("'{}': *{}", key, value), name).find(header);
  };
  const auto type = field("descr", R"('([<>|=](?:b1|[ui][1248]|f[48]|[SU][1-9]\d{0,3}))')");
  if (!type) {
    fail(
        "{}: holds Python objects, records or 16-bit floats, which are not read. Save images as "
        "uint8 or float32, and labels as int or str.",
        name);
  }
  const auto order = field("fortran_order", "(True|False)");
  const auto shape = field("shape", R"((\((?:\d{1,18}\b,? ?){0,8}\)))");
  if (!order || !shape) fail("{}: its header is damaged. Save it again with numpy.save.", name);

  constexpr std::size_t bytes_per_letter = 4;
  Array array{.name = name, .kind = (*type)[1]};
  array.width = std::stoul(type->substr(2)) * (array.kind == 'U' ? bytes_per_letter : 1);
  array.big_endian = type->starts_with('>');
  array.column_major = order == "True";
  std::istringstream lengths(*shape);
  char punctuation = 0;
  for (std::size_t length = 0; lengths >> punctuation >> length;) array.shape.push_back(length);
  return array;
}

/// `owner` keeps `bytes` alive.
Array parse_npy(const std::string& name, std::string_view bytes,
                const std::shared_ptr<const void>& owner) {
  if (!bytes.starts_with(magic)) fail("{}: is not a NumPy array. Save it with numpy.save.", name);
  const auto take = [&](std::size_t count) {
    if (bytes.size() < count) fail("{}: is cut short. Copy or save it again.", name);
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  take(magic.size());
  const int major_version = static_cast<std::uint8_t>(take(2)[0]);
  const std::size_t length_bytes = major_version == 1 ? 2 : 4;
  const std::size_t header_size = read_bits(take(length_bytes), /*big_endian=*/false);
  Array array = parse_header(name, std::string(take(header_size)));
  array.data = {owner, std::to_address(take(size_in_bytes(array)).begin())};
  return array;
}

auto open_archive(const std::filesystem::path& path) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive)
    fail("{}: is cut short or not a .npz file. Save it with numpy.savez.", path.string());
  return archive;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<MappedFile>(path);
  return parse_npy(as_text(path.native()), file->bytes(), file);
}

std::vector<std::string> npz_keys(const std::filesystem::path& path) {
  const auto archive = open_archive(path);
  std::vector<std::string> keys;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* entry = zip_get_name(archive.get(), i, 0);
    const std::string_view name = entry ? entry : "";
    if (name.ends_with(extension))
      keys.emplace_back(name.substr(0, name.size() - extension.size()));
  }
  return keys;
}

Array read_npz(const std::filesystem::path& path, const std::string& key) {
  const std::string name = as_text(path.string() + ':' + key);
  const std::string entry = key + std::string(extension);
  const auto archive = open_archive(path);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive.get(), entry.c_str(), 0), zip_fclose);
  zip_stat_t status{};
  if (!file || zip_stat(archive.get(), entry.c_str(), 0, &status) != 0) {
    fail("{}: {}", name, zip_strerror(archive.get()));
  }
  const auto bytes = unpack(name, status.size, [&](char* buffer, std::size_t size) {
    return zip_fread(file.get(), buffer, size);
  });
  return parse_npy(name, {bytes.get(), status.size}, bytes);
}

}  // namespace cosen
